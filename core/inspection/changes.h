// The changes that are worth trying on a launch, the likeliest first.
#pragma once

#include "core/model/capture.h"

namespace cltare {

/// Each changes one thing, and none the local size.
std::vector<LaunchChange> single_changes(const CapturedLaunch& launch, const DeviceInfo& device);

/// `base` with other local sizes. None if the kernel may depend on its own.
std::vector<LaunchChange> local_size_changes(const CapturedLaunch& launch, const DeviceInfo& device,
                                             const LaunchChange& base);

}  // namespace cltare
