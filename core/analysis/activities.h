// The rules that give calls and commands their categories. The budget and the timeline both read them here.
#pragma once

#include <vector>

#include "core/analysis/budget.h"
#include "core/analysis/call_cutter.h"

namespace cltare {

/// For a call that neither waits nor enqueues a command with stamps.
Category category_by_name(std::string_view name);

/// In time order, none overlapping or empty.
std::vector<CallPart> classify_calls(const Trace& trace, const DeviceLog& log);

/// The time in which a command could have run and hadn't started.
Activity wait_on_free_device(const PlacedCommand& command);

/// What the device and its thread were doing at each moment.
Slices resolve_device(const DeviceLog& log, const std::vector<CallPart>& parts);

}  // namespace cltare
