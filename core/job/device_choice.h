#pragma once

#include "core/model/device.h"

namespace cltare {

/// The device that `--device selector` means. Throws Failure if none or several fit.
const DeviceInfo& select_device(const std::vector<DeviceInfo>& devices, std::string_view selector);

/// The first GPU and the CPU, or the closest pair that this machine has.
std::vector<DeviceInfo> default_devices(const std::vector<DeviceInfo>& devices);

}  // namespace cltare
