#include "ui/window/file_opener.h"

#include <QFileDialog>
#include <QProgressDialog>
#include <QTimer>

#include "core/io/trace_file.h"
#include "ui/window/file_names.h"
#include "ui/window/recent_files.h"

namespace cltare {
namespace {

// Of a file's progress, in percent.
constexpr int percent_when_read = 40;
constexpr int over = 101;

}  // namespace

void FileOpener::ask_and_open(Purpose purpose) {
  const QString path = QFileDialog::getOpenFileName(&window_, "Open a recording", {}, recording_filter);
  if (!path.isEmpty()) open(path, purpose);
}

void FileOpener::show_progress(const std::shared_ptr<std::atomic<int>>& percent,
                               const std::function<bool()>& is_wanted) {
  auto* dialog = new QProgressDialog("Reading the recording…", "Cancel", 0, 100, &window_);
  dialog->setWindowTitle("Open");
  dialog->setMinimumDuration(400);
  connect(dialog, &QProgressDialog::canceled, this, [this, is_wanted] {
    if (is_wanted()) drop_pending_open();
  });
  auto* timer = new QTimer(dialog);
  connect(timer, &QTimer::timeout, dialog, [dialog, percent, is_wanted] {
    if (*percent == over || !is_wanted()) {
      dialog->deleteLater();
      return;
    }
    if (*percent == percent_when_read) dialog->setLabelText("Working out where the time went…");
    dialog->setValue(*percent);
  });
  timer->start(50);
}

void FileOpener::open(const QString& path, Purpose purpose) {
  const std::uint64_t request = ++*newest_open_;
  const auto is_wanted = [newest = newest_open_, request] { return request == *newest; };
  const auto percent = std::make_shared<std::atomic<int>>(0);
  show_progress(percent, is_wanted);
  background_.start([=, this, &background = background_]() -> Background::Continuation {
    const auto end_progress = qScopeGuard([&] { *percent = over; });
    const auto report = [&](double share) {
      *percent = static_cast<int>(percent_when_read * share);
      if (!is_wanted() || background.is_closing()) throw Failure(ErrorCode::interrupted, "");
    };
    Recording recording;
    try {
      recording = load_recording(native(path), report);
    } catch (const Failure& failure) {
      if (failure.error().code != ErrorCode::interrupted) throw;
      return [] {};
    }
    if (auto* records = std::get_if<StudyRecords>(&recording)) {
      if (purpose == Purpose::baseline)
        throw Failure(ErrorCode::not_comparable,
                      "That file holds a study, and a baseline is a run or a trace.");
      return [=, this, study = make_study_snapshot(make_study(std::move(*records)))] {
        remember_recent_file(path);
        if (is_wanted()) Q_EMIT study_opened(study, path);
      };
    }
    return [=, this, run = make_snapshot(std::get<Trace>(std::move(recording)))] {
      remember_recent_file(path);
      if (is_wanted()) Q_EMIT opened(run, path, purpose);
    };
  });
}

}  // namespace cltare
