// Measurements of a device that take a while, and so are kept in the user's cache.
#pragma once

#include <chrono>

#include "core/model/recording.h"

namespace cltare {

/// `what` tells it from the device's others. Only a complete run of this driver and this cltare is given.
std::optional<Recording> load_stored_run(const DeviceInfo& device, std::string_view what,
                                         std::chrono::hours longest_kept);

/// Where that fails, it is just measured again the next time.
void store_run(const DeviceInfo& device, std::string_view what, const Recording& run);

}  // namespace cltare
