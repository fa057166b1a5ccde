#pragma once

#include <QMainWindow>
#include <QTimer>
#include <optional>

#include "core/job/job_options.h"
#include "ui/run/run_controller.h"
#include "ui/window/file_actions.h"
#include "ui/window/unsaved_work.h"

class QLabel;
class QTabWidget;

namespace cltare {

class ComparePage;
class DevicesPage;
class JobPanel;
class Notice;
class ProgramPage;
class ResultsView;
class StudiesPage;

/// Joins the job's controls, the runs, the studies, the tracer and the views.
class MainWindow : public QMainWindow {
 public:
  /// With no `given` job it shows the one that was last used.
  MainWindow(const std::optional<JobOptions>& given, Nanos listing_timeout);

  void open(const QString& path) { files_.open(path); }
  [[nodiscard]] const Shown& shown() const { return shown_; }

 protected:
  void closeEvent(QCloseEvent* event) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

 private:
  enum class Trigger : std::uint8_t { button, slider };

  void lay_out();

  // In main_menus.cpp.
  void add_file_menu();
  void add_edit_menu();
  void add_view_menu();
  void add_help_menu();
  [[nodiscard]] std::vector<Picture> pictures_in_front() const;
  [[nodiscard]] std::string report_in_front() const;
  void connect_parts();
  void connect_studies();
  void connect_history();
  void keep(const SnapshotPointer& run);
  /// False if the user would rather let a long job run on.
  bool show_saved_run(const SnapshotPointer& run, const QString& source);
  void show_trial(const Trace& trace, StudyKind kind);
  /// Null unless the Studies page is in front, with a study that is over.
  [[nodiscard]] StudyPointer study_in_front() const;
  void refresh_actions();
  /// Null if the page in front has none that is over.
  [[nodiscard]] SnapshotPointer run_in_front() const;
  /// A job or a program, each on its own page. False if it was not shown.
  bool show_recording(const SnapshotPointer& run, const QString& source);
  void take_devices(const DeviceList& list, bool was_job_given);
  void start_run(Trigger trigger);
  void start_tuning();
  void show_run(const Shown& shown);
  void redraw();
  void complain(const QString& message);
  void show_errors();

  JobOptions initial_job_;
  std::vector<DeviceInfo> devices_;
  Shown shown_;
  QTimer hold_;  ///< Runs while the last results stay up, though the slider has begun another run.
  std::vector<std::string> device_notes_;
  QString complaint_;  ///< About the user's last action, as opposed to the run's own outcome.
  QLabel* headline_;
  JobPanel* job_;
  Notice* notes_;
  Notice* error_;
  DevicesPage* devices_page_;
  StudiesPage* studies_;
  QTabWidget* pages_;

  ComparePage* compare_;
  QList<QAction*> actions_on_results_;
  QList<QAction*> actions_on_runs_;
  UnsavedWork unsaved_{*this};
  Nanos busy_since_ = 0;  ///< 0 while nothing is measured.
  RunController runs_;
  Background background_{4};  ///< They mostly wait, so the number of cores doesn't matter.
  FileActions files_{*this, background_};
  ResultsView* results_;
  ProgramPage* program_;
};

}  // namespace cltare
