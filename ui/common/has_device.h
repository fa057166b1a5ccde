#pragma once

#include <algorithm>

#include "core/model/device.h"

namespace cltare {

/// Whether a recording's device is in this machine's `listing`. Every machine has one with the host device's
/// id.
inline bool has_device(const std::vector<DeviceInfo>& listing, const DeviceInfo& recorded) {
  const auto found = std::ranges::find(listing, recorded.id, &DeviceInfo::id);
  return found != listing.end() && found->compute_units == recorded.compute_units &&
         found->float_lanes == recorded.float_lanes;
}

}  // namespace cltare
