// Figures that need the plan as well as the budgets.
#pragma once

#include "core/analysis/budgets/region_budgets.h"

namespace cltare {

// Each rate is none where there is no work or no time to divide by.
/// The whole job's rate, overhead included.
std::optional<double> job_gflops(const Plan& plan, const Steady& steady);
/// A device's rate while its kernels run.
std::optional<double> compute_gflops(const Plan& plan, const Steady& steady, DeviceIndex device);
/// The bytes that it reads and writes meanwhile, for a workload whose speed memory sets.
std::optional<double> compute_gbps(const Plan& plan, const Steady& steady, DeviceIndex device);

/// Whether a job ran the kernel for NVIDIA's tensor cores there.
bool used_tensor_cores(const Recording& recording, DeviceIndex device);

/// The best time among the trials that used several devices, or among those that used one. A trial that was
/// run only once may have been lucky, so it counts only if none was run again.
std::optional<Nanos> best_trial_time(const SplitChoice& choice, bool of_splits);

}  // namespace cltare
