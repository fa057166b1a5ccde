#include "ui/files/unsaved_work.h"

#include <QMessageBox>
#include <QTimer>

#include "core/model/text.h"
#include "core/report/summary.h"
#include "ui/common/plain_text.h"

namespace cltare {

UnsavedWork::UnsavedWork(QWidget& window, WindowModel& model, FileActions& files, Nanos long_time)
    : window_(window), model_(model), files_(files), long_time_(long_time) {
  connect(&model, &WindowModel::run_finished, this, [this](const SnapshotPointer& run, Nanos took) {
    add(run, took, describe_subject(run->recording));
  });
  connect(&model, &WindowModel::study_finished, this, [this](const StudyPointer& study, Nanos took) {
    add(study, took, "the " + std::string(word(study->study.info.kind)) + " study");
  });
  // Queued, so that the measurement's result has been added by then.
  connect(&model, &WindowModel::measuring_changed, this, &UnsavedWork::save_next, Qt::QueuedConnection);
  connect(&files, &FileActions::recording_saved, this, [this](const Result& result) {
    names_.erase(result);
    is_saving_ = false;
    QTimer::singleShot(0, this, &UnsavedWork::save_next);
  });
  connect(&files, &FileActions::failed, this, [this] { is_closing_ = false; });
}

void UnsavedWork::add(const Result& result, Nanos took, const std::string& name) {
  if (took >= long_time_ || is_closing_)
    names_[result] = to_qt(name + ", which took " + format_duration(took));
}

bool UnsavedWork::is_measuring_long() const {
  return model_.measuring() != Measurement::none && model_.time_measuring() >= long_time_;
}

QString UnsavedWork::describe_running() const {
  return to_qt(model_.subject() + ", which has been running for " + format_duration(model_.time_measuring()));
}

bool UnsavedWork::may_discard(const Result& result) {
  const auto found = names_.find(result);
  const Answer answer = found != names_.end() ? ask({found->second}, true) : Answer::discard;
  if (answer == Answer::discard) names_.erase(result);
  return answer == Answer::discard || (answer == Answer::save && files_.save(result));
}

bool UnsavedWork::may_abandon_job() {
  return model_.measuring() != Measurement::job || !is_measuring_long() ||
         ask({describe_running()}, false) == Answer::discard;
}

bool UnsavedWork::may_close() {
  is_closing_ = is_saving_ = false;
  if (names_.empty() && !is_measuring_long()) return true;
  QStringList names;
  if (model_.measuring() != Measurement::none) names.append(describe_running());
  for (const auto& [result, name] : names_) names.append(name);
  const Answer answer = ask(names, true);
  if (answer == Answer::save) {
    is_closing_ = true;
    if (!model_.is_program_asked_to_end()) model_.stop();
    QTimer::singleShot(0, this, &UnsavedWork::save_next);
  }
  return answer == Answer::discard;
}

void UnsavedWork::save_next() {
  if (!is_closing_ || model_.measuring() != Measurement::none || is_saving_) return;
  if (names_.empty()) {
    window_.close();
    return;
  }
  is_saving_ = true;
  if (!files_.save(Result(names_.begin()->first))) is_closing_ = false;
}

UnsavedWork::Answer UnsavedWork::ask(const QStringList& names, bool offers_save) const {
  QMessageBox box(QMessageBox::Warning, "Unsaved work",
                  "This is not saved:\n\n• " + names.mid(0, 8).join("\n• "),
                  QMessageBox::Discard | QMessageBox::Cancel, &window_);
  if (offers_save) box.addButton(QMessageBox::Save);
  box.setTextFormat(Qt::PlainText);
  box.setDefaultButton(offers_save ? QMessageBox::Save : QMessageBox::Cancel);
  const int button = box.exec();
  if (button == QMessageBox::Save) return Answer::save;
  return button == QMessageBox::Discard ? Answer::discard : Answer::cancel;
}

}  // namespace cltare
