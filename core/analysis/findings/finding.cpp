#include <algorithm>

#include "core/analysis/findings/bottleneck.h"

namespace cltare {

std::vector<Finding> find_findings(const Trace& trace, const Analysis& analysis) {
  using namespace rules;
  Findings findings;
  for (const auto rule : {failure, untrusted_timer, launch_time_compile}) rule(trace, analysis, findings);
  const auto examine = [&](const std::optional<Bottleneck>& slowest) {
    for (const auto rule : {transfer_bound, pageable_transfer, launch_bound}) {
      if (slowest) rule(*slowest, findings);
    }
  };
  if (analysis.program) {
    const ProgramRun run{trace, analysis, *analysis.program, reference_changes(trace, *analysis.program)};
    for (const auto rule : {failed_call, repeated_build, sync_every_launch, late_flush, serialised_devices})
      rule(run, findings);
    // These count references, so one lost release would mislead them.
    for (const auto rule : {repeated_allocation, leak}) {
      if (trace.lost_records() == 0) rule(run, findings);
    }
    for (DeviceIndex device = 0; device < analysis.devices.size(); ++device)
      examine(bottleneck_of(trace, analysis, device));
  }
  if (analysis.steady) {
    const SteadyRun run{trace, trace.plan(), analysis, *analysis.steady};
    examine(bottleneck_of(run));
    // split_imbalance reads split_slower's finding, so it comes after.
    for (const auto rule : {first_run_cost, slowing_down, slow_baseline, split_slower, split_imbalance,
                            shared_cores, busy_wait}) {
      rule(run, findings);
    }
  }
  std::ranges::stable_sort(findings, {}, [](const Finding& finding) {
    return std::pair(std::min(finding.kind, Finding::Kind::first_run), -finding.cost);
  });
  return findings;
}

}  // namespace cltare
