#pragma once

#include <unordered_map>

#include "core/analysis/device_log.h"

namespace cltare {

using PlacedStamps = std::unordered_map<CommandId, HostStamps>;

/// Checks a traced program's stamps and maps the good ones to the host's clock, queue by queue, since
/// contexts need not share a clock. Sets each log's timer. `calls` are by their begins.
PlacedStamps place_stamps(const Trace& trace, const std::vector<Call>& calls, std::vector<DeviceLog>& logs);

}  // namespace cltare
