#pragma once

#include <cstdint>
#include <vector>

#include "core/model/plan.h"

namespace cltare {

/// Throws Failure if a device lacks the plan's precision or local size, or if it or the host lacks the
/// memory. `devices` is the whole listing, in which the host device tells how much memory is free.
void check_capacity(const Plan& plan, const std::vector<DeviceInfo>& devices);

}  // namespace cltare
