// A name for a device that fits beside a bar: "H100", "Radeon RX 6800 XT", "Xeon (PoCL)".
#pragma once

#include <span>

#include "core/model/device.h"

namespace cltare {

constexpr std::size_t longest_short_name = 24;

/// Printable, at most `longest_short_name` characters, and unlike that of any other device `among` these.
std::string short_name(const DeviceInfo& device, std::span<const DeviceInfo> among);

}  // namespace cltare
