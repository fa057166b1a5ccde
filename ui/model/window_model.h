#pragma once

#include <array>

#include "core/inspection/capture_launch.h"
#include "core/inspection/inspector.h"
#include "core/study/run_study.h"
#include "ui/model/selection.h"
#include "ui/model/task_runner.h"

namespace cltare {

enum class Measurement : std::uint8_t { none, job, program, study, tuning, capture, inspection };

struct ShownStudy {
  StudyPointer snapshot;                  ///< Null until one is run or opened.
  std::optional<StudyProgress> progress;  ///< Only while it runs.

  [[nodiscard]] StudyPointer finished() const { return progress ? nullptr : snapshot; }
};

using InspectionPointer = std::shared_ptr<const Inspection>;

struct ShownKernel {
  InspectionPointer inspection;  ///< Null until a launch is captured or opened.
  InspectionPointer edit;        ///< The latest edited source beside the original, or null.
  double progress = 0;           ///< Of an inspection that runs.
};

/// What is being measured, which results are shown, and what is selected in them. Widgets draw it and send it
/// requests, all on the GUI thread. One measurement runs at a time, since two would spoil each other's times.
class WindowModel : public QObject {
  Q_OBJECT

 public:
  WindowModel();

  void start_listing(Nanos timeout);
  [[nodiscard]] bool is_listed() const { return is_listed_; }
  [[nodiscard]] const DeviceList& listing() const { return listing_; }
  /// Whether a recording with these devices is from another machine. False until this one's are listed.
  [[nodiscard]] bool is_foreign(const std::vector<DeviceInfo>& recorded) const;

  /// The job's settings, of which a study takes some.
  [[nodiscard]] const JobOptions& next_job() const { return next_job_; }
  void set_next_job(const JobOptions& job);

  [[nodiscard]] Measurement measuring() const { return measuring_; }
  /// What is being measured, in a few words.
  [[nodiscard]] const std::string& subject() const { return subject_; }
  /// 0 while nothing is measured.
  [[nodiscard]] Nanos time_measuring() const;
  /// A sentence that says why such a measurement can't start now. Empty if it can.
  [[nodiscard]] QString obstacle_to(Measurement wanted) const;

  // Each throws Failure if there is an obstacle, but a job supersedes a job. See measurements.cpp.

  void start_job(Plan plan);
  void start_program(const Launch& launch);
  void start_study(const StudyInfo& info);
  void start_tuning(const std::vector<Plan>& jobs, Nanos time);
  /// Inspects the launch once it is captured.
  void start_capture(const CaptureRequest& request);
  void start_inspection(const InspectionRequest& request);
  /// Ends the measurement early. What it has recorded stays. A program is only asked to end, so that it can
  /// save its work, and a second stop kills it.
  void stop();
  [[nodiscard]] bool runs_program() const {
    return measuring_ == Measurement::program || measuring_ == Measurement::capture;
  }
  [[nodiscard]] bool is_program_asked_to_end() const { return runs_program() && is_program_asked_to_end_; }
  /// Where the latest program's trace was written, once that has ended. Otherwise empty.
  [[nodiscard]] const std::filesystem::path& program_file() const { return program_file_; }

  /// Whether a cold run has given a first result.
  [[nodiscard]] bool has_run_cold() const { return cold_run_ != nullptr; }
  [[nodiscard]] bool has_started_cold() const { return has_started_cold_; }

  [[nodiscard]] const Shown& job() const { return job_; }
  [[nodiscard]] const Shown& program() const { return program_; }
  [[nodiscard]] const ShownStudy& study(StudyKind kind) const { return studies_.at(index_of(kind)); }
  [[nodiscard]] const ShownKernel& kernel() const { return kernel_; }
  [[nodiscard]] SelectionModel& job_selection() { return job_selection_; }
  [[nodiscard]] SelectionModel& program_selection() { return program_selection_; }

  /// With the curve and the cold run that it was shown with, if any.
  [[nodiscard]] Shown page_of(const SnapshotPointer& run) const;
  /// A job's recording abandons a running job. A program's throws Failure while a program runs.
  void open_page(const Shown& page);
  void open_run(const SnapshotPointer& run) { open_page(page_of(run)); }
  /// Back to the job that was last measured here, or to an empty page.
  void close_page();
  /// Throws Failure while a study of that kind runs.
  void open_study(const StudyPointer& opened);
  /// It runs nothing. Throws Failure while a launch is captured or inspected.
  void open_kernel(const InspectionPointer& opened);

 Q_SIGNALS:
  void listed();
  void next_job_changed();
  void measuring_changed();
  void job_changed();
  /// A study has measured the splits of the job that is shown.
  void curve_changed();
  void program_changed();
  void study_changed(cltare::StudyKind kind);
  void kernel_changed();
  void kernel_failed(const QString& message);
  void program_wrote(const QString& output);
  void tuning_progressed(double share, const QString& text);
  /// A job or a program that was measured here has results.
  void run_finished(const cltare::SnapshotPointer& run, cltare::Nanos took);
  void study_finished(const cltare::StudyPointer& study, cltare::Nanos took);
  void failed(const QString& message);

 private:
  static std::size_t index_of(StudyKind kind) { return static_cast<std::size_t>(kind); }

  void begin(Measurement measurement, const std::string& subject);
  /// Does nothing if another is running.
  void end(Measurement measurement);
  /// `measurement` is a job or a program. It ends with the first `shown` that is not running.
  void show_run(Measurement measurement, const Shown& shown);
  void show_live_job(const SnapshotPointer& run, bool is_superseded);
  /// For a task that runs the user's program.
  [[nodiscard]] TracingHooks hooks_for_program(const Task& task);
  void end_kernel_work(Measurement measurement, const std::string& failure);
  void show_live_study(const ShownStudy& shown);
  /// The page whose curve a run of that plan adds to, or null.
  [[nodiscard]] const Shown* page_to_continue(const Plan& plan) const;
  /// A search that is stopped has no results to take that page's place. False if there is none.
  bool go_back_to_page_of(const Plan& plan);
  void remember_page(const Shown& page);
  void join_curve(const StudySnapshot& study);

  DeviceList listing_;
  bool is_listed_ = false;
  JobOptions next_job_;
  Measurement measuring_ = Measurement::none;
  Nanos began_ = 0;
  std::string subject_;
  Shown job_;
  Shown program_;
  ShownKernel kernel_;
  std::vector<Shown> own_pages_;  ///< The latest for each job that was measured here, the newest first.
  Shown opened_page_;
  std::array<ShownStudy, words_of(StudyKind{}).size()> studies_;
  SelectionModel job_selection_;
  SelectionModel program_selection_;
  SnapshotPointer cold_run_;
  bool has_started_cold_ = false;
  bool is_program_asked_to_end_ = false;
  std::atomic<bool> must_kill_program_ = false;
  std::filesystem::path program_file_;
  Session session_;  ///< Used only by the measurer's tasks.
  TaskRunner lister_;
  TaskRunner measurer_;  ///< One thread, so an abandoned job ends before the next measurement begins.
};

}  // namespace cltare
