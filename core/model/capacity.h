#pragma once

#include <cstdint>
#include <vector>

#include "core/model/plan.h"

namespace cltare {

/// The tuned CPU kernel copies B into panels of this many columns: two native vectors.
std::int64_t panel_width(const DeviceInfo& device, Precision precision);

/// Throws Failure if a device lacks the plan's precision or local size, or if it or the host lacks the
/// memory. `devices` is the whole listing, in which the host device tells how much memory is free.
void check_capacity(const Plan& plan, const std::vector<DeviceInfo>& devices);

}  // namespace cltare
