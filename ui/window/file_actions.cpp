#include "ui/window/file_actions.h"

#include <QFileDialog>
#include <QMessageBox>
#include <algorithm>

#include "core/io/output_file.h"
#include "core/io/trace_file.h"
#include "core/report/study_report.h"
#include "ui/common/plain_text.h"
#include "ui/export/png_file.h"

namespace cltare {
namespace {

constexpr const char* recording_filter = "cltare recordings (*.cltare);;All files (*)";

std::filesystem::path native(const QString& path) {
  return QFile::encodeName(path).toStdString();
}

QString file_name(const StudySnapshot& study, const char* suffix) {
  return "study-" + to_qt(word(study.study.info.kind)) + suffix;
}

}  // namespace

void FileActions::ask_and_open() {
  const QString path = QFileDialog::getOpenFileName(&window_, "Open a recording", {}, recording_filter);
  if (!path.isEmpty()) open(path);
}

void FileActions::open(const QString& path) {
  background_.start([this, path, request = ++newest_open_]() -> Background::Continuation {
    Recording recording = load_recording(native(path));
    if (auto* records = std::get_if<StudyRecords>(&recording)) {
      return [this, path, request, study = make_study_snapshot(make_study(std::move(*records)))] {
        if (request == newest_open_) Q_EMIT study_opened(study, path);
      };
    }
    return [this, path, request, run = make_snapshot(std::get<Trace>(std::move(recording)))] {
      if (request == newest_open_) Q_EMIT opened(run, path);
    };
  });
}

void FileActions::save(const SnapshotPointer& run) {
  const QString path = ask_where_to_save("Save the recording", "run.cltare", recording_filter);
  write_in_background(path, [path, run] { save_trace(native(path), run->trace); });
}

void FileActions::save(const StudyPointer& study) {
  const QString path = ask_where_to_save("Save the study", file_name(*study, ".cltare"), recording_filter);
  write_in_background(path, [path, study] {
    std::vector<const Trace*> runs;
    for (const auto& trial : study->study.trials) runs.push_back(&trial->trace);
    save_study(native(path), study->study.info, runs, study->study.outcome);
  });
}

void FileActions::export_csv(const StudyPointer& study) {
  const QString path =
      ask_where_to_save("Export the points", file_name(*study, ".csv"), "CSV tables (*.csv)");
  write_in_background(path, [path, study] { save_file(native(path), study_csv(study->result)); });
}

void FileActions::export_picture(const Picture& picture) {
  const QString path = ask_where_to_save("Export the chart", picture.file_name, "PNG pictures (*.png)");
  write_in_background(path, [path, image = picture.image] { save_png(native(path), image); });
}

void FileActions::export_all(const std::vector<Picture>& pictures) {
  const QString folder = QFileDialog::getExistingDirectory(&window_, "Export all charts to a folder");
  const auto exists = [&](const Picture& picture) { return QDir(folder).exists(picture.file_name); };
  if (!folder.isEmpty() && std::ranges::any_of(pictures, exists) &&
      QMessageBox::question(&window_, "Export all charts", "That folder already has charts. Replace them?") !=
          QMessageBox::Yes) {
    return;
  }
  write_in_background(folder, [folder, pictures] { save_pngs(native(folder), pictures); });
}

QString FileActions::ask_where_to_save(const QString& title, const QString& name, const QString& filter) {
  QFileDialog dialog(&window_, title, {}, filter);
  dialog.setAcceptMode(QFileDialog::AcceptSave);
  dialog.setDefaultSuffix(QFileInfo(name).suffix());
  dialog.selectFile(name);
  return dialog.exec() == QDialog::Accepted ? dialog.selectedFiles().value(0) : QString();
}

void FileActions::write_in_background(const QString& path, std::function<void()> write) {
  if (path.isEmpty()) return;
  background_.start([this, path, write = std::move(write)] {
    write();
    return [this, path] { Q_EMIT saved(path); };
  });
}

}  // namespace cltare
