#include "ui/files/file_actions.h"

#include <QClipboard>
#include <QFileDialog>
#include <QFormLayout>
#include <QGuiApplication>
#include <QMessageBox>
#include <QSpinBox>
#include <algorithm>

#include "core/io/output_file.h"
#include "core/io/recording_file.h"
#include "core/report/event_export.h"
#include "core/report/study_report.h"
#include "ui/common/plain_text.h"
#include "ui/export/captions.h"
#include "ui/export/png_file.h"
#include "ui/files/file_names.h"
#include "ui/files/recent_files.h"
#include "ui/look/settings.h"

namespace cltare {
namespace {

constexpr const char* csv_filter = "CSV tables (*.csv)";
constexpr const char* width_setting = "export/png_width";

/// A spreadsheet takes the comma for a decimal mark where people write numbers so.
char csv_separator() {
  return QLocale().decimalPoint() == "," ? ';' : ',';
}

int png_width() {
  return std::clamp(open_settings().value(width_setting, picture_width::usual).toInt(), picture_width::least,
                    picture_width::most);
}

QString path_from(QFileDialog& dialog, const QString& name) {
  dialog.setAcceptMode(QFileDialog::AcceptSave);
  dialog.setDefaultSuffix(QFileInfo(name).suffix());
  dialog.selectFile(name);
  return dialog.exec() == QDialog::Accepted ? dialog.selectedFiles().value(0) : QString();
}

/// With a field for the width, which is remembered.
QString ask_for_picture_path(QWidget& window, const Picture& picture) {
  QFileDialog dialog(&window, "Export the chart");
  dialog.setOption(QFileDialog::DontUseNativeDialog);
  dialog.setNameFilters({"PNG pictures (*.png)", "SVG drawings (*.svg)"});
  auto* width = new QSpinBox;
  width->setObjectName("PNG width");
  width->setRange(picture_width::least, picture_width::most);
  width->setSuffix(" pixels");
  width->setValue(png_width());
  auto* field = new QWidget;
  auto* form = new QFormLayout(field);
  form->setContentsMargins(0, 0, 0, 0);
  form->addRow("PNG &width:", width);
  if (auto* grid = qobject_cast<QGridLayout*>(dialog.layout()))
    grid->addWidget(field, grid->rowCount(), 0, 1, 2);
  QObject::connect(&dialog, &QFileDialog::filterSelected, [&](const QString& filter) {
    dialog.setDefaultSuffix(filter.left(3).toLower());
    width->setEnabled(filter.startsWith("PNG"));
  });
  QString path = path_from(dialog, picture.stem + "-" + picture.file_name);
  if (!path.isEmpty()) open_settings().setValue(width_setting, width->value());
  return path;
}

void write_study(const QString& path, const StudyPointer& study) {
  std::vector<const Recording*> runs;
  for (const auto& trial : study->study.trials) runs.push_back(&trial->recording);
  save_study(native(path), study->study.info, runs, study->study.outcome);
}

}  // namespace

FileActions::FileActions(QWidget& window, const WindowModel& model) : window_(window), model_(model) {
  connect(&tasks_, &TaskRunner::failed, this, &FileActions::failed);
}

bool FileActions::save(const Result& result) {
  const auto* run = std::get_if<SnapshotPointer>(&result);
  const QString stem =
      run != nullptr ? file_stem((*run)->recording) : file_stem(std::get<StudyPointer>(result)->study);
  const Shown page = run != nullptr ? model_.page_of(*run) : Shown{};
  const QString path = ask_where_to_save("Save the recording", stem + ".cltare", recording_filter);
  const auto write = [path, result, page] {
    if (const auto* study = std::get_if<StudyPointer>(&result)) {
      write_study(path, *study);
    } else {
      save_shown(native(path), page);
    }
  };
  write_in_background(path, write, result);
  return !path.isEmpty();
}

void FileActions::save_inspection(const InspectionPointer& inspection) {
  const QString name = to_qt(inspection->launch.kernel).replace('/', '_') + ".inspection.cltare";
  const QString path = ask_where_to_save("Save what was tried", name, recording_filter);
  write_in_background(path, [path, inspection] {
    OutputFile file(native(path), {file_kinds::recording, true});
    cltare::save_inspection(file, *inspection);
  });
}

void FileActions::export_csv(const StudyPointer& study) {
  const QString path = ask_where_to_save("Export the points", file_stem(study->study) + ".csv", csv_filter);
  write_in_background(path, [path, study] {
    save_stream(native(path), {file_kinds::csv},
                [&](const TextSink& sink) { write_study_csv(study->result, csv_separator(), sink); });
  });
}

void FileActions::export_csv(const SnapshotPointer& run) {
  const QString path =
      ask_where_to_save("Export the calls and commands", file_stem(run->recording) + ".csv", csv_filter);
  write_in_background(path, [path, run] {
    save_stream(native(path), {file_kinds::csv}, [&](const TextSink& sink) {
      write_events_csv({run->recording, run->analysis}, csv_separator(), sink);
    });
  });
}

void FileActions::export_perfetto(const SnapshotPointer& run) {
  const QString path =
      ask_where_to_save("Export for Perfetto", file_stem(run->recording) + ".json", "Trace events (*.json)");
  write_in_background(path, [path, run] {
    save_stream(native(path), {file_kinds::perfetto},
                [&](const TextSink& sink) { write_perfetto({run->recording, run->analysis}, sink); });
  });
}

void FileActions::export_picture(Destination destination, const Picture& picture) {
  if (destination == Destination::clipboard) {
    QGuiApplication::clipboard()->setImage(picture.image(png_width()));
    Q_EMIT done("The chart is on the clipboard.");
    return;
  }
  const QString path = ask_for_picture_path(window_, picture);
  if (path.endsWith(".svg", Qt::CaseInsensitive)) {
    write_in_background(
        path, [path, svg = picture.svg().toStdString()] { save_file(native(path), {file_kinds::svg}, svg); });
  } else if (!path.isEmpty()) {
    write_in_background(path, [path, image = picture.image(png_width())] { save_png(native(path), image); });
  }
}

void FileActions::export_all(const std::vector<Picture>& pictures) {
  const QString folder = QFileDialog::getExistingDirectory(&window_, "Export all charts to a folder");
  const auto exists = [&](const Picture& picture) { return QDir(folder).exists(picture.file_name); };
  if (folder.isEmpty()) return;
  if (std::ranges::any_of(pictures, exists) &&
      QMessageBox::question(&window_, "Export all charts", "That folder already has charts. Replace them?") !=
          QMessageBox::Yes) {
    return;
  }
  std::map<QString, QImage> images;
  for (const Picture& picture : pictures)
    images[QDir(folder).filePath(picture.file_name)] = picture.image(png_width());
  write_in_background(folder, [images] {
    for (const auto& [path, image] : images) save_png(native(path), image);
  });
}

QString FileActions::ask_where_to_save(const QString& title, const QString& name, const QString& filter) {
  QFileDialog dialog(&window_, title, {}, filter);
  return path_from(dialog, name);
}

void FileActions::write_in_background(const QString& path, std::function<void()> write,
                                      const std::optional<Result>& saved) {
  if (path.isEmpty()) return;
  auto work = [this, path, saved, write = std::move(write)](const Task& task) {
    write();
    task.post([this, path, saved] {
      if (saved) {
        remember_recent_file(path);
        Q_EMIT recording_saved(*saved, path);
      }
      Q_EMIT done("Saved " + QFileInfo(path).fileName());
    });
  };
  tasks_.start(std::move(work), TaskRunner::IfSuperseded::keep);
}

}  // namespace cltare
