#pragma once

#include <string>

#include "core/model/device.h"

namespace cltare {

/// Every device of every platform that the loader finds, which is to be only the driver `library`.
/// Two devices can have the same id: the session, which sees all drivers, makes them unique.
DeviceList list_opencl_devices(const std::string& library);

}  // namespace cltare
