// The roofline's two limits, from the built-in vector add and multiply.
#pragma once

#include "core/model/kernel_counts.h"
#include "core/session/session.h"

namespace cltare {

/// Each is measured once, and then stored for a while.
DeviceLimits find_limits(const DeviceInfo& device, bool with_doubles, Session& session,
                         const std::function<bool()>& should_stop);

}  // namespace cltare
