#include <algorithm>

#include "core/analysis/findings/rules.h"

namespace cltare {

std::vector<Finding> find_findings(const Trace& trace, const Analysis& analysis) {
  using namespace rules;
  Findings findings;
  for (const auto rule : {failure, untrusted_timer, launch_time_compile}) rule(trace, analysis, findings);
  if (analysis.steady) {
    const SteadyRun run{trace, trace.plan(), analysis, *analysis.steady};
    for (const auto rule : {first_run_cost, transfer_bound, pageable_transfer, launch_bound, slowing_down,
                            slow_baseline, split_imbalance, shared_cores, busy_wait}) {
      rule(run, findings);
    }
  }
  std::ranges::stable_sort(findings, {}, [](const Finding& finding) {
    return std::pair(std::min(finding.kind, Finding::Kind::first_run), -finding.cost);
  });
  return findings;
}

}  // namespace cltare
