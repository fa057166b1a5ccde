#pragma once

#include <QMainWindow>
#include <optional>

#include "core/job/job_options.h"
#include "ui/model/window_model.h"
#include "ui/window/file_actions.h"
#include "ui/window/file_opener.h"
#include "ui/window/unsaved_work.h"

class QTabWidget;

namespace cltare {

class ComparePage;
class DevicesPage;
class JobPage;
class ProgramPage;
class StudiesPage;

/// Joins the pages, the menus and the files.
class MainWindow : public QMainWindow {
 public:
  /// With no `given` job it shows the one that was last used.
  MainWindow(const std::optional<JobOptions>& given, Nanos listing_timeout);

  void open(const QString& path) { opener_.open(path); }
  [[nodiscard]] WindowModel& model() { return model_; }

 protected:
  void closeEvent(QCloseEvent* event) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

 private:
  // In main_menus.cpp.
  void add_file_menu();
  void add_edit_menu();
  void add_view_menu();
  void add_help_menu();
  [[nodiscard]] std::vector<Picture> pictures_in_front() const;
  [[nodiscard]] std::string report_in_front() const;

  void lay_out();
  void connect_model();
  void connect_files();
  void connect_pages();
  void offer_sample();
  void open_sample();
  /// A job or a program, each on its own page. False if it was not shown. `path` is empty if it has no file.
  bool show_recording(const SnapshotPointer& run, const QString& path);
  void show_study(const StudyPointer& study, const QString& path);
  /// In the title and the status bar.
  void show_source(const QString& path, const QString& status);
  /// Null unless the Studies page is in front, with a study that is over.
  [[nodiscard]] StudyPointer study_in_front() const;
  /// Null if the page in front has none that is over.
  [[nodiscard]] SnapshotPointer run_in_front() const;
  void enable_actions();
  /// On the page in front.
  void complain(const QString& message);

  WindowModel model_;
  UnsavedWork unsaved_{*this};
  FileActions files_{*this};
  FileOpener opener_{*this};
  QTabWidget* pages_;
  JobPage* job_;
  StudiesPage* studies_;
  ProgramPage* program_;
  ComparePage* compare_;
  DevicesPage* devices_;
  QList<QAction*> actions_on_results_;
  QList<QAction*> actions_on_runs_;
};

}  // namespace cltare
