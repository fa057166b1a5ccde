// The tiling and the schedule that a device gets unless it has been tuned.
#pragma once

#include <vector>

#include "core/workload/gemm/cpu_defaults.h"
#include "core/workload/gemm/gpu_defaults.h"
#include "core/workload/gemm/tilings.h"

namespace cltare {

/// The best for a device's `rows` of the job, and then those to fall back on, down to groups of one item. All
/// the splits of one job take only a few, so that moving the split soon compiles nothing.
inline std::vector<Tiling> default_tilings(const Plan& job, std::int64_t rows, const DeviceInfo& device) {
  return is_cpu(device) ? std::vector{cpu_tiling(job, rows, device)} : gpu_tilings(job, rows, device);
}

/// For any tiling that suits the device. It is in the kernel's arguments, so a new one compiles nothing.
inline Schedule schedule_for(const Tiling& tiling, const Plan& job, const GemmBatch& batch,
                             const DeviceInfo& device) {
  return is_cpu(device) ? cpu_schedule(tiling, batch, usable_units(device, job.cores))
                        : gpu_schedule(tiling, batch, job.precision, device);
}

}  // namespace cltare
