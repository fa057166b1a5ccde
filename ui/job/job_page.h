#pragma once

#include <QTimer>
#include <QWidget>

#include "core/job/job_options.h"
#include "core/report/advice.h"
#include "ui/model/window_model.h"

namespace cltare {

class FileActions;
class JobPanel;
class Notice;
class RecordingPanel;
class ResultsView;

/// Runs the job, and shows it or a recorded one. One rule holds for all its controls: the slider runs the job
/// again, and any other change dims the results until the next run.
class JobPage : public QWidget {
  Q_OBJECT

 public:
  /// With no `given` job it shows the one that was last used.
  JobPage(WindowModel& model, FileActions& files, const std::optional<JobOptions>& given);

  /// Makes that file the workload. It runs nothing.
  void take_capture(const std::string& path);
  [[nodiscard]] JobOptions options() const;
  [[nodiscard]] ResultsView& results() const { return *results_; }

  /// Lets a recording that is opened from now on set the controls, even if the command line set them.
  void release_given_job() { keeps_given_job_ = false; }
  /// Drops the run that the slider still owes, so that none follows a stop.
  void forget_moves() { owes_run_ = false; }
  void show_error(const QString& message);
  void remember_job() const;

 Q_SIGNALS:
  /// The user began a job, or asked for its controls.
  void recording_left();

 private:
  enum class Trigger : std::uint8_t { button, search, slider, advice };

  /// Advice that was followed, and what to go back to.
  struct Trial {
    std::string action;
    JobOptions options;
    SnapshotPointer before;
    std::optional<Nanos> saving;  ///< What was predicted for each iteration.
  };

  void choose_devices();
  void show_controls_or_recording();
  void follow_slider();
  void start_run(Trigger trigger);
  void try_advice(const Advice& advice);
  void undo_trial();
  void start_tuning();
  void check_tilings();
  void show_job();
  void take_over_search(const Plan& chosen);
  void follow_verdict();
  void show_trial();
  void show_state();

  WindowModel& model_;
  JobOptions initial_job_;
  bool keeps_given_job_;
  bool owes_search_ = false;  ///< The job that was given has an auto split, which the first Run makes.
  std::vector<std::string> device_notes_;
  std::optional<JobOptions> asked_;  ///< The settings of the model's job. None if the controls are hidden.
  bool holds_results_ = false;       ///< The last results stay until the run is over.
  bool is_retuned_ = false;          ///< The next run will have other tilings than the one that is shown.
  bool owes_run_ = false;            ///< The slider has moved since the run began.
  QTimer drag_timer_;                ///< Runs while the handle has moved lately.
  QTimer dimming_delay_;             ///< Runs while a run is too young to be worth dimming the results for.
  std::optional<Trial> trial_;
  QString action_error_;  ///< About the user's last action, as opposed to the run's own outcome.
  JobPanel* job_;
  RecordingPanel* recording_;
  Notice* notes_;
  Notice* error_;
  ResultsView* results_;
};

}  // namespace cltare
