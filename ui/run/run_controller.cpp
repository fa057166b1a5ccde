#include "ui/run/run_controller.h"

#include <algorithm>

namespace cltare {

RunController::RunController() {
  thread_.setMaxThreadCount(1);
}

RunController::~RunController() {
  abandon();
}

void RunController::run(const Plan& plan) {
  const std::uint64_t request = ++newest_;
  has_started_cold_ = has_started_cold_ || plan.cold;
  thread_.start([this, plan, request] {
    // A cold run goes ahead though superseded: the plans after it count on the engine that it starts.
    if (request != newest_ && !plan.cold) return;
    try {
      if (request <= stopped_up_to_) throw Failure(stopped_run());
      record(plan, request);
    } catch (const std::exception& error) {
      publish(request, make_snapshot({.outcome = Outcome{.error = error_of(error)}}));
    }
  });
  // It counts as running at once, though the run before it may take a while to end.
  deliver(request, make_snapshot({.run = RunInfo{plan, plan.cold ? Start::cold : Start::warm}}));
}

void RunController::stop() {
  stopped_up_to_ = newest_.load();
}

void RunController::abandon() {
  stopped_up_to_ = ++newest_;
}

void RunController::record(const Plan& plan, std::uint64_t request) {
  Trace trace;
  UpdatePace pace;
  const auto sink = [&](const Trace& batch) {
    trace.append(batch);

    const bool is_wanted = request == newest_ ? batch.outcome || pace.is_due() : batch.outcome && plan.cold;
    if (is_wanted) publish(request, pace.take_snapshot(trace));
  };
  session_.run(plan, sink, [&] {
    if (request <= stopped_up_to_) return Interruption::stop;
    // A cold run gets to its first result however long that takes, since its bar is to stay.
    const bool owes_first_result =
        plan.cold && std::ranges::find(trace.marks, Phase::verify, &Mark::phase) == trace.marks.end();
    return request == newest_ || owes_first_result ? Interruption::none : Interruption::superseded;
  });
}

void RunController::publish(std::uint64_t request, const SnapshotPointer& snapshot) {
  QMetaObject::invokeMethod(
      this, [this, request, snapshot] { deliver(request, snapshot); }, Qt::QueuedConnection);
}

void RunController::deliver(std::uint64_t request, const SnapshotPointer& snapshot) {
  const Plan& plan = snapshot->trace.plan();
  // Even from a superseded run: the slider may have moved while it was still compiling.
  if (plan.cold && snapshot->analysis.first) cold_run_ = snapshot;
  if (request != newest_) return;
  const bool keeps_cold = !plan.cold && cold_run_ && is_same_job(cold_run_->trace.plan(), plan);
  Q_EMIT updated({snapshot, keeps_cold ? cold_run_ : snapshot, !snapshot->trace.outcome});
}

}  // namespace cltare
