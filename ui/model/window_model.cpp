#include "ui/model/window_model.h"

#include <algorithm>

#include "core/io/clock.h"
#include "core/report/summary.h"
#include "core/session/listing.h"

namespace cltare {

WindowModel::WindowModel() {
  for (auto* tasks : {&lister_, &measurer_}) connect(tasks, &TaskRunner::failed, this, &WindowModel::failed);
}

void WindowModel::start_listing(Nanos timeout) {
  lister_.start([this, timeout](const Task& task) {
    task.post([this, listing = list_devices(timeout, [&] { return task.should_stop(); })] {
      listing_ = listing;
      is_listed_ = true;
      Q_EMIT listed();
    });
  });
}

bool WindowModel::is_foreign(const std::vector<DeviceInfo>& recorded) const {
  // The id is not enough, since every machine has a device with the host device's.
  const auto facts = [](const DeviceInfo& one) {
    return std::tie(one.id, one.compute_units, one.float_lanes);
  };
  return is_listed_ && std::ranges::any_of(recorded, [&](const DeviceInfo& device) {
           return std::ranges::count(listing_.devices, facts(device), facts) == 0;
         });
}

void WindowModel::set_next_job(const JobOptions& job) {
  next_job_ = job;
  Q_EMIT next_job_changed();
}

Nanos WindowModel::time_measuring() const {
  return measuring_ == Measurement::none ? 0 : host_time() - began_;
}

QString WindowModel::obstacle_to(Measurement wanted) const {
  switch (measuring_) {
    case Measurement::none: break;
    case Measurement::job: return wanted == Measurement::job ? "" : "A job is running.";
    case Measurement::program: return "A program is running.";
    case Measurement::study: return "A study is running.";
    case Measurement::tuning: return "The kernel is being tuned.";
  }
  return {};
}

void WindowModel::begin(Measurement measurement, const std::string& subject) {
  if (const QString obstacle = obstacle_to(measurement); !obstacle.isEmpty())
    throw Failure(ErrorCode::bad_argument, obstacle.toStdString() + " Stop it, or let it end.");
  began_ = host_time();
  subject_ = subject;
  if (std::exchange(measuring_, measurement) == measurement) return;
  Q_EMIT measuring_changed();
}

void WindowModel::end(Measurement measurement) {
  if (measuring_ != measurement) return;
  measuring_ = Measurement::none;
  Q_EMIT measuring_changed();
}

void WindowModel::stop() {
  measurer_.stop();
  if (measuring_ != Measurement::program) return;
  must_kill_program_ = std::exchange(is_program_asked_to_end_, true);
  Q_EMIT measuring_changed();
}

void WindowModel::open_run(const SnapshotPointer& run) {
  const Measurement kind = run->is_program() ? Measurement::program : Measurement::job;
  if (measuring_ == kind && kind == Measurement::program) {
    throw Failure(ErrorCode::bad_argument,
                  "A program is running. Stop it, or let it end, and open the file again.");
  }
  if (measuring_ == kind) measurer_.cancel();
  show_run(kind, shown_alone(run));
}

void WindowModel::open_study(const StudyPointer& opened) {
  const StudyKind kind = opened->study.info.kind;
  if (study(kind).progress) {
    throw Failure(ErrorCode::bad_argument,
                  "That file's study is running now. Stop it, or let it end, and open the file again.");
  }
  studies_.at(index_of(kind)) = {opened};
  Q_EMIT study_changed(kind);
}

void WindowModel::show_run(Measurement measurement, const Shown& shown) {
  const bool is_job = measurement == Measurement::job;
  const Nanos took = time_measuring();
  (is_job ? job_ : program_) = shown;
  if (!shown.is_running) end(measurement);
  Q_EMIT is_job ? job_changed() : program_changed();
  if (shown.has_results() && !shown.is_opened) Q_EMIT run_finished(shown.current, took);
}

void WindowModel::show_live_job(const SnapshotPointer& run, bool is_superseded) {
  const Plan* plan = run->recording.job();  // Null if it failed before it began.
  // Even a superseded cold run is kept: the slider may have moved while it was still compiling.
  if (plan != nullptr && plan->cold && run->analysis.first) cold_run_ = run;
  if (is_superseded) return;
  const bool keeps_cold =
      plan != nullptr && !plan->cold && cold_run_ && is_same_job(*cold_run_->recording.job(), *plan);
  Shown shown{run, keeps_cold ? cold_run_ : run, !run->recording.outcome};
  if (const Plan* earlier = job_.current->recording.job();
      plan != nullptr && earlier != nullptr && !job_.is_opened) {
    // A search can end on other cores than it began with, which was no change of the user's.
    if (is_same_job(*earlier, *plan) || is_same_job(*earlier, first_plan(run->recording)))
      shown.curve = job_.curve;
    if (earlier->cores != plan->cores) shown.curve.mark_other_cores();
  }
  shown.curve.add(run->analysed());
  show_run(Measurement::job, shown);
}

void WindowModel::show_live_study(const ShownStudy& shown) {
  const StudyKind kind = shown.snapshot->study.info.kind;
  const Nanos took = time_measuring();
  studies_.at(index_of(kind)) = shown;
  if (shown.finished()) end(Measurement::study);
  Q_EMIT study_changed(kind);
  if (shown.finished()) Q_EMIT study_finished(shown.snapshot, took);
}

}  // namespace cltare
