// The last stage of the analysis. A rule is a function that adds what it finds. The type of its first
// parameter says what it needs, and it runs on every recording that has that.
#pragma once

#include "core/analysis/findings/blame.h"

namespace cltare {

using Findings = std::vector<Finding>;

/// The analysis has all but its findings and its prediction.
Findings apply_rules(const AnalysedRun& run);

/// Whether `other` is to be shown only as part of `shown`.
bool covers(const Finding& shown, const Finding& other);
/// Sets `within`, once the findings have their order.
void mark_overlaps(Findings& findings);

namespace rules {

/// A run whose calls the user wrote, and so can change. A job's calls are cltare's own.
struct UsersCalls : AnalysedRun {};

/// A run of which no command can be missing. A rule about idle time needs that.
template <class Run>
struct Whole : Run {};

/// A run that has finished some iterations.
struct Iterations : AnalysedRun {
  const Steady& steady;

  /// `time` in each iteration, over the whole run.
  [[nodiscard]] Nanos over_all_iterations(Nanos time) const {
    return bounded_product(time, static_cast<std::int64_t>(steady.spread.count));
  }
  /// How long the device works in the steady iteration.
  [[nodiscard]] Nanos busy_time(DeviceIndex device) const {
    return steady.budgets.devices[device].wall() - steady.budgets.devices[device][Category::idle];
  }
};

/// The same, with the plan that shared its work out.
struct JobIterations : Iterations {
  const Plan& plan;
};

// In endings.cpp.
void program_failure(const UsersCalls& run, Findings& findings);
// In failures.cpp.
void unseen_work(const UsersCalls& run, Findings& findings);
void failure(const AnalysedRun& run, Findings& findings);
void untrusted_timer(const AnalysedRun& run, Findings& findings);
void failed_call(const UsersCalls& run, Findings& findings);
// In compiling.cpp.
void launch_time_compile(const Whole<AnalysedRun>& run, Findings& findings);
void repeated_build(const UsersCalls& run, Findings& findings);
void slow_build(const UsersCalls& run, Findings& findings);
void repeated_kernel(const UsersCalls& run, Findings& findings);
// In kernels.cpp.
void build_options(const UsersCalls& run, Findings& findings);
void register_spill(const UsersCalls& run, Findings& findings);
void work_size(const UsersCalls& run, Findings& findings);
// In transfers.cpp.
void small_transfers(const Whole<UsersCalls>& run, Findings& findings);
// In repeated_data.cpp.
void repeated_transfer(const Whole<UsersCalls>& run, Findings& findings);
// In own_time.cpp.
void host_bound(const Whole<UsersCalls>& run, Findings& findings);
void partial_timing(const Whole<UsersCalls>& run, Findings& findings);
// In waiting.cpp.
void sync_every_launch(const Whole<UsersCalls>& run, Findings& findings);
void late_flush(const Whole<AnalysedRun>& run, Findings& findings);
void serialised_devices(const Whole<UsersCalls>& run, Findings& findings);
// In references.cpp.
void repeated_allocation(const Whole<UsersCalls>& run, Findings& findings);
void leak(const UsersCalls& run, Findings& findings);
// In bottlenecks.cpp. It raises transfer-bound, pageable-transfer and launch-bound.
void bottlenecks(const Whole<AnalysedRun>& run, Findings& findings);
// In iterations.cpp.
void first_run_cost(const Iterations& run, Findings& findings);
void slowing_down(const Iterations& run, Findings& findings);
void first_iteration_cost(const UsersCalls& run, Findings& findings);
void program_slowing_down(const Whole<UsersCalls>& run, Findings& findings);
// In split.cpp.
void split_slower(const JobIterations& run, Findings& findings);
void split_imbalance(const JobIterations& run, Findings& findings);
// In cores.cpp.
void slow_baseline(const JobIterations& run, Findings& findings);
void shared_cores(const JobIterations& run, Findings& findings);
void busy_wait(const JobIterations& run, Findings& findings);
void spinning_thread(const UsersCalls& run, Findings& findings);

}  // namespace rules
}  // namespace cltare
