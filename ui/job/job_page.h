#pragma once

#include <QTimer>
#include <QWidget>

#include "core/job/job_options.h"
#include "ui/run/run_controller.h"

class QLabel;

namespace cltare {

class FileActions;
class JobPanel;
class Notice;
class ResultsView;

/// Runs the job, and shows it or a recorded one.
class JobPage : public QWidget {
  Q_OBJECT

 public:
  /// With no `given` job it shows the one that was last used.
  JobPage(const std::optional<JobOptions>& given, FileActions& files);

  void set_devices(const DeviceList& list);
  [[nodiscard]] JobOptions options() const;
  [[nodiscard]] const Shown& shown() const { return shown_; }
  [[nodiscard]] ResultsView& results() const { return *results_; }

  /// Abandons a job that is running.
  void show_opened(const SnapshotPointer& run);
  /// Sets the slider and the job's fields, if the plan's two devices are on this machine.
  void take_over(const Plan& plan);
  void complain(const QString& message);
  /// Whatever else is measured would spoil its times.
  void set_can_run(bool can_run);
  /// Remembers the job, and abandons any run.
  void close_down();

 Q_SIGNALS:
  /// The user began a job, or asked for its controls.
  void recording_left();
  /// A job began or ended, or a recording is shown.
  void changed();
  void finished(const cltare::SnapshotPointer& run);

 private:
  enum class Trigger : std::uint8_t { button, slider };

  [[nodiscard]] bool has_devices_of(const Plan& plan) const;
  void show_controls_or_label();
  void start_run(Trigger trigger);
  void start_tuning();
  void show_run(const Shown& shown);
  void redraw();

  JobOptions initial_job_;
  bool was_job_given_;
  bool is_listed_ = false;
  std::vector<DeviceInfo> devices_;
  std::vector<std::string> device_notes_;
  Shown shown_;
  QTimer hold_;        ///< Runs while the last results stay up, though the slider has begun another run.
  QString complaint_;  ///< About the user's last action, as opposed to the run's own outcome.
  QLabel* headline_;
  JobPanel* job_;
  QWidget* recording_;  ///< Takes the controls' place.
  Notice* label_;
  Notice* notes_;
  Notice* error_;
  ResultsView* results_;
  RunController runs_;
};

}  // namespace cltare
