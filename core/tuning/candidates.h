#pragma once

#include <vector>

#include "core/model/plan.h"

namespace cltare {

/// The default, and then all others that suit the device, the likeliest first.
std::vector<Tiling> tilings_to_try(const Plan& job, const DeviceInfo& device);

}  // namespace cltare
