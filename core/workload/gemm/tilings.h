// The tuned kernels' parameters: which can run on a device, which are the defaults, and which are worth
// trying.
#pragma once

#include <string>
#include <vector>

#include "core/model/plan.h"

namespace cltare {

/// The elements in one of the kernel's vectors.
std::int64_t vector_lanes(Precision precision, const DeviceInfo& device);
/// The work-items in a group of the GPU kernel. A CPU's groups have one.
std::int64_t group_items(const Tiling& tiling, const DeviceInfo& device);

/// Whether the kernel is right with it, and within the device's limits. Takes any values.
bool suits(const Tiling& tiling, Precision precision, const DeviceInfo& device);

/// The best for the job, and then ever smaller groups down to one item. They follow from the whole job and
/// not from the device's rows, so that moving the split compiles nothing.
std::vector<Tiling> default_tilings(const Plan& job, const DeviceInfo& device);

/// "small", "medium" or "large" for this device, after "unaligned " if a GPU can't read its rows as vectors.
/// Jobs of one class do best with the same tiling.
std::string size_class(const Plan& job, const DeviceInfo& device);

/// The default, and then all others that suit, the likeliest first.
std::vector<Tiling> tilings_to_try(const Plan& job, const DeviceInfo& device);

}  // namespace cltare
