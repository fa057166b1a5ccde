#pragma once

#include <functional>

#include "core/model/device.h"
#include "core/model/time.h"

namespace cltare {

constexpr Nanos default_listing_timeout = 20 * second;

/// Every OpenCL device and then the host device. Each driver is listed in a process of its own, all at
/// once, so one that crashes or hangs costs only its own devices and becomes a problem in the list.
/// Throws Failure if no process can be started, or (interrupted) once `should_stop` says so.
DeviceList list_devices(Nanos timeout, const std::function<bool()>& should_stop);

}  // namespace cltare
