#pragma once

#include <QTimer>
#include <QWidget>

#include "core/job/job_options.h"
#include "ui/model/window_model.h"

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
  JobPage(WindowModel& model, FileActions& files, const std::optional<JobOptions>& given);

  [[nodiscard]] JobOptions options() const;
  [[nodiscard]] ResultsView& results() const { return *results_; }

  /// Sets the slider and the job's fields, if the plan's two devices are on this machine.
  void take_over(const Plan& plan);
  void complain(const QString& message);
  void remember_job() const;

 Q_SIGNALS:
  /// The user began a job, or asked for its controls.
  void recording_left();

 private:
  enum class Trigger : std::uint8_t { button, slider };

  void choose_devices();
  void show_controls_or_label();
  void start_run(Trigger trigger);
  void start_tuning();
  void show_job();
  void redraw();

  WindowModel& model_;
  JobOptions initial_job_;
  bool was_job_given_;
  std::vector<std::string> device_notes_;
  QTimer hold_;        ///< Runs while the last results stay up, though the slider has begun another run.
  QString complaint_;  ///< About the user's last action, as opposed to the run's own outcome.
  QLabel* headline_;
  JobPanel* job_;
  QWidget* recording_;  ///< Takes the controls' place.
  Notice* label_;
  Notice* notes_;
  Notice* error_;
  ResultsView* results_;
};

}  // namespace cltare
