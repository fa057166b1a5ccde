#include "ui/run/snapshot.h"

#include <algorithm>

#include "core/report/program_summary.h"
#include "core/report/summary.h"

namespace cltare {

SnapshotPointer make_snapshot(Trace trace) {
  Analysis analysis = analyse(trace);
  auto future_notes = std::async(policy_for(trace), [&] {
    return analysis.program ? program_notes(trace, analysis) : std::vector<std::string>{};
  });
  std::vector<Lane> lanes = make_lanes(trace.plan(), analysis);
  std::vector<std::string> notes = future_notes.get();
  return std::make_shared<const Snapshot>(
      Snapshot{std::move(trace), std::move(analysis), std::move(lanes), std::move(notes)});
}

Interval whole_span(const Snapshot& run) {
  const std::vector<Step>& steps = run.analysis.steps;
  return steps.empty() ? Interval{} : Interval{steps.front().span.begin, steps.back().span.end};
}

std::string describe_shortfall(const Shown& shown) {
  const Trace& trace = shown.current->trace;
  return !shown.is_running && !trace.complete() && (trace.run || trace.outcome) ? describe_outcome(trace)
                                                                                : "";
}

SnapshotPointer UpdatePace::take_snapshot(const Trace& trace) {
  const Clock::time_point begin = Clock::now();
  SnapshotPointer snapshot = make_snapshot(trace);
  next_ = begin + std::max<Clock::duration>(least_pause, 10 * (Clock::now() - begin));
  return snapshot;
}

bool is_same_job(const Plan& a, const Plan& b) {
  const auto id = [](const Share& share) { return share.device.id; };
  return std::ranges::equal(a.shares, b.shares, {}, id, id) && a.workload == b.workload &&
         a.batch == b.batch && a.shape == b.shape && a.precision == b.precision && a.kernel == b.kernel &&
         a.kernel_file == b.kernel_file && a.transfer == b.transfer && a.cores == b.cores;
}

}  // namespace cltare
