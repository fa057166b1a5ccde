#include "ui/model/snapshot.h"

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

std::vector<DeviceInfo> devices_of(const Plan& plan) {
  std::vector<DeviceInfo> devices;
  for (const Share& share : plan.shares) devices.push_back(share.device);
  return devices;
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

}  // namespace cltare
