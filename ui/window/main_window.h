#pragma once

#include <QMainWindow>
#include <optional>

#include "core/job/job_options.h"
#include "ui/run/run_controller.h"
#include "ui/window/file_actions.h"

class QLabel;
class QPushButton;
class QTabWidget;

namespace cltare {

class BudgetPanel;
class DevicesPage;
class FindingsPanel;
class IterationsChart;
class JobPanel;
class Notice;
class StudiesPage;
class TimelinePanel;

/// Joins the job's controls, the runs, the studies and the views.
class MainWindow : public QMainWindow {
 public:
  /// With no `given` job it shows the one that was last used.
  MainWindow(const std::optional<JobOptions>& given, Nanos listing_timeout);

  void open(const QString& path) { files_.open(path); }
  [[nodiscard]] const Shown& shown() const { return shown_; }

 protected:
  void closeEvent(QCloseEvent* event) override;

 private:
  enum class Trigger : std::uint8_t { button, slider };

  void lay_out();
  QWidget* make_side_column();
  void add_menus();
  void connect_parts();
  void connect_studies();
  void show_saved_run(const SnapshotPointer& run, const QString& source);
  void show_trial(const Trace& trace, StudyKind kind);
  /// Null unless the Studies page is in front, with a study that is over.
  [[nodiscard]] StudyPointer study_in_front() const;
  void refresh_actions();
  void take_devices(const DeviceList& list, bool was_job_given);
  void start_run(Trigger trigger);
  void show_run(const Shown& shown);
  void complain(const QString& message);
  void show_errors();

  JobOptions initial_job_;
  std::vector<DeviceInfo> devices_;
  Shown shown_;
  QString complaint_;  ///< About the user's last action, as opposed to the run's own outcome.
  QLabel* headline_;
  JobPanel* job_;
  Notice* notes_;
  Notice* error_;
  TimelinePanel* timeline_;
  BudgetPanel* budget_;
  FindingsPanel* findings_;
  IterationsChart* iterations_;
  DevicesPage* devices_page_;
  StudiesPage* studies_;
  QTabWidget* pages_;
  QPushButton* export_iterations_ = nullptr;
  QList<QAction*> actions_on_results_;
  RunController runs_;
  Background background_;
  FileActions files_{*this, background_};
};

}  // namespace cltare
