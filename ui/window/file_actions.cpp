#include "ui/window/file_actions.h"

#include <QClipboard>
#include <QFileDialog>
#include <QFormLayout>
#include <QGuiApplication>
#include <QMessageBox>
#include <QProgressDialog>
#include <QSpinBox>
#include <QTimer>
#include <algorithm>

#include "core/io/output_file.h"
#include "core/io/trace_file.h"
#include "core/report/event_export.h"
#include "core/report/study_report.h"
#include "ui/common/plain_text.h"
#include "ui/common/settings.h"
#include "ui/export/png_file.h"
#include "ui/window/recent_files.h"

namespace cltare {
namespace {

constexpr const char* recording_filter = "cltare recordings (*.cltare);;All files (*)";

std::filesystem::path native(const QString& path) {
  return QFile::encodeName(path).toStdString();
}

// Of a file's progress, in percent.
constexpr int percent_when_read = 40;
constexpr int over = 101;

constexpr const char* csv_filter = "CSV tables (*.csv)";
constexpr const char* width_setting = "export/png_width";

/// A spreadsheet takes the comma for a decimal mark where people write numbers so.
char csv_separator() {
  return QLocale().decimalPoint() == "," ? ';' : ',';
}

int png_width() {
  return std::clamp(open_settings().value(width_setting, Picture::usual_width).toInt(), 200, 8000);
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
  width->setRange(200, 8000);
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
  QString path = path_from(dialog, picture.file_name);
  if (!path.isEmpty()) open_settings().setValue(width_setting, width->value());
  return path;
}

QString file_name(const StudySnapshot& study, const char* suffix) {
  return "study-" + to_qt(word(study.study.info.kind)) + suffix;
}

}  // namespace

void FileActions::ask_and_open(Purpose purpose) {
  const QString path = QFileDialog::getOpenFileName(&window_, "Open a recording", {}, recording_filter);
  if (!path.isEmpty()) open(path, purpose);
}

void FileActions::show_progress(const std::shared_ptr<std::atomic<int>>& percent,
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

void FileActions::open(const QString& path, Purpose purpose) {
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

void FileActions::save(const SnapshotPointer& run) {
  const QString path = ask_where_to_save("Save the recording", "run.cltare", recording_filter);
  write_in_background(path, [path, run] { save_trace(native(path), run->trace); }, run);
}

void FileActions::save(const StudyPointer& study) {
  const QString path = ask_where_to_save("Save the study", file_name(*study, ".cltare"), recording_filter);
  write_in_background(
      path,
      [path, study] {
        std::vector<const Trace*> runs;
        for (const auto& trial : study->study.trials) runs.push_back(&trial->trace);
        save_study(native(path), study->study.info, runs, study->study.outcome);
      },
      study);
}

void FileActions::export_csv(const StudyPointer& study) {
  const QString path = ask_where_to_save("Export the points", file_name(*study, ".csv"), csv_filter);
  write_in_background(path, [path, study] {
    save_stream(native(path),
                [&](const TextSink& sink) { write_study_csv(study->result, csv_separator(), sink); });
  });
}

void FileActions::export_csv(const SnapshotPointer& run) {
  const QString path = ask_where_to_save("Export the calls and commands", "run.csv", csv_filter);
  write_in_background(path, [path, run] {
    save_stream(native(path), [&](const TextSink& sink) {
      write_events_csv({run->trace, run->analysis}, csv_separator(), sink);
    });
  });
}

void FileActions::export_perfetto(const SnapshotPointer& run) {
  const QString path = ask_where_to_save("Export for Perfetto", "run.json", "Trace events (*.json)");
  write_in_background(path, [path, run] {
    save_stream(native(path),
                [&](const TextSink& sink) { write_perfetto({run->trace, run->analysis}, sink); });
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
    write_in_background(path, [path, svg = picture.svg().toStdString()] { save_file(native(path), svg); });
  } else if (!path.isEmpty()) {
    write_in_background(path, [path, image = picture.image(png_width())] { save_png(native(path), image); });
  }
}

void FileActions::export_all(const std::vector<Picture>& pictures) {
  const QString folder = QFileDialog::getExistingDirectory(&window_, "Export all charts to a folder");
  const auto exists = [&](const Picture& picture) { return QDir(folder).exists(picture.file_name); };
  if (!folder.isEmpty() && std::ranges::any_of(pictures, exists) &&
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
                                      const std::shared_ptr<const void>& recording) {
  if (path.isEmpty()) return;
  background_.start([this, path, recording, write = std::move(write)] {
    write();
    return [this, path, recording] {
      if (recording) {
        remember_recent_file(path);
        Q_EMIT recording_saved(recording);
      }
      Q_EMIT done("Saved to " + path);
    };
  });
}

}  // namespace cltare
