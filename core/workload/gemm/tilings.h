// The tuned kernels' parameters: which of them can run on a device.
#pragma once

#include "core/model/plan.h"

namespace cltare {

inline bool is_cpu(const DeviceInfo& device) {
  return device.type == DeviceType::cpu;
}

/// AVX-512, which also has 32 vector registers where AVX2 has 16.
inline bool has_wide_vectors(const DeviceInfo& device) {
  return device.float_lanes >= 16;
}

/// The elements in one of the kernel's vectors.
std::int64_t vector_lanes(Precision precision, const DeviceInfo& device);
/// Whether the device can read the rows of A and B as vectors.
bool is_aligned(const Shape& shape, Precision precision, const DeviceInfo& device);
/// The work-items in a group. A CPU's groups have one.
std::int64_t group_items(const Tiling& tiling, const DeviceInfo& device);

/// Whether the kernel is right with it, and within the device's limits. Takes any values.
bool suits(const Tiling& tiling, Precision precision, const DeviceInfo& device);

/// How unlike two tilings are, in doublings.
double distance(const Tiling& a, const Tiling& b);

}  // namespace cltare
