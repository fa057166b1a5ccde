#include "ui/window/file_opener.h"

#include <QFileDialog>
#include <QProgressDialog>

#include "core/io/recording_file.h"
#include "core/model/text.h"
#include "core/report/summary.h"
#include "ui/files/file_names.h"
#include "ui/files/recent_files.h"

namespace cltare {

FileOpener::FileOpener(QWidget& window) : window_(window) {
  connect(&tasks_, &TaskRunner::failed, this, &FileOpener::close_progress);
  connect(&tasks_, &TaskRunner::failed, this, &FileOpener::failed);
}

void FileOpener::ask_and_open(Purpose purpose) {
  const QString path = QFileDialog::getOpenFileName(&window_, "Open a recording", {}, recording_filter);
  if (!path.isEmpty()) open(path, purpose);
}

void FileOpener::open(const QString& path, Purpose purpose) {
  cancel();
  progress_ = new QProgressDialog("Reading the recording…", "Cancel", 0, 100, &window_);
  progress_->setWindowTitle("Open");
  progress_->setMinimumDuration(400);
  progress_->setValue(0);
  connect(progress_, &QProgressDialog::canceled, this, &FileOpener::cancel);
  tasks_.start([=, this](const Task& task) { read(task, path, purpose); });
}

void FileOpener::cancel() {
  tasks_.cancel();
  close_progress();
}

void FileOpener::close_progress() {
  if (progress_ == nullptr) return;
  progress_->reset();
  std::exchange(progress_, nullptr)->deleteLater();
}

void FileOpener::read(const Task& task, const QString& path, Purpose purpose) {
  constexpr int percent_for_reading = 40;
  FileContent content = load_file(native(path), [&](double share) {
    if (task.should_stop()) throw Failure(ErrorCode::interrupted, "");
    // A pipe has no size, so its share passes 1.
    task.post(
        [this, share] { progress_->setValue(static_cast<int>(percent_for_reading * std::min(share, 1.0))); });
  });
  task.post([this] { progress_->setLabelText("Working out where the time went…"); });
  if (purpose == Purpose::baseline && !std::holds_alternative<Recording>(content)) {
    throw Failure(ErrorCode::not_comparable, "That file holds " + std::string(describe_content(content)) +
                                                 ", and a baseline is a run or a trace.");
  }
  if (auto* inspection = std::get_if<Inspection>(&content)) {
    task.post([this, path, opened = std::make_shared<const Inspection>(std::move(*inspection))] {
      close_progress();
      remember_recent_file(path);
      Q_EMIT kernel_opened(opened, path);
    });
    return;
  }
  StudyPointer study;
  Shown page;
  if (auto* records = std::get_if<StudyRecords>(&content)) {
    study = make_study_snapshot(make_study(std::move(*records)));
    const bool is_known_kind =
        static_cast<std::size_t>(study->study.info.kind) < words_of(StudyKind{}).size();
    if (!is_known_kind) throw Failure(ErrorCode::unreadable_file, study->result.answer);
  } else {
    page = shown_from(std::get<Recording>(std::move(content)));
    if (!page.has_results()) {
      throw Failure(ErrorCode::unreadable_file, "The file " + in_quotes(path.toStdString()) +
                                                    " is incomplete. " +
                                                    describe_outcome(page.current->recording));
    }
  }
  task.post([=, this] {
    close_progress();
    remember_recent_file(path);
    Q_EMIT study ? study_opened(study, path) : opened(page, path, purpose);
  });
}

}  // namespace cltare
