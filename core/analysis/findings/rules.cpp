#include "core/analysis/findings/rules.h"

namespace cltare {
namespace {

using namespace rules;

/// Runs the rule if the run has what it needs.
template <class Need>
void apply_rule(void (*rule)(const Need&, Findings&), const AnalysedRun& run, Findings& findings) {
  const std::optional<Steady>& steady = run.analysis.steady;
  if constexpr (std::is_same_v<Need, UsersCalls>) {
    if (run.recording.program() != nullptr) rule({run}, findings);
  } else if constexpr (std::is_same_v<Need, Whole<UsersCalls>>) {
    if (run.recording.program() != nullptr && !run.recording.may_lack_commands()) rule({{run}}, findings);
  } else if constexpr (std::is_same_v<Need, Whole<AnalysedRun>>) {
    if (!run.recording.may_lack_commands()) rule({run}, findings);
  } else if constexpr (std::is_same_v<Need, Iterations>) {
    if (steady) rule({run, *steady}, findings);
  } else if constexpr (std::is_same_v<Need, JobIterations>) {
    if (steady && run.recording.job() != nullptr) rule({{run, *steady}, *run.recording.job()}, findings);
  } else {
    rule(run, findings);
  }
}

}  // namespace

Findings apply_rules(const AnalysedRun& run) {
  Findings findings;
  const auto apply_each = [&](auto... all) { (apply_rule(all, run, findings), ...); };
  // Findings of equal cost keep this order.
  apply_each(unseen_work, failure, program_failure, untrusted_timer, launch_time_compile, failed_call,
             repeated_build, sync_every_launch, late_flush, serialised_devices, repeated_allocation, leak,
             bottlenecks, first_run_cost, slowing_down, slow_baseline, split_slower, split_imbalance,
             shared_cores, busy_wait, first_iteration_cost, program_slowing_down, spinning_thread, slow_build,
             repeated_kernel, build_options, register_spill, work_size, small_transfers, repeated_transfer,
             host_bound, partial_timing);
  return findings;
}

}  // namespace cltare
