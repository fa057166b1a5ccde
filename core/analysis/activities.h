// The rules that give calls and commands their categories. The budget and the timeline both read them here.
#pragma once

#include <vector>

#include "core/analysis/budget.h"
#include "core/analysis/device_log.h"

namespace cltare {

/// A call is cut into parts where its meaning changes, as when clFinish outlasts the last command.
struct CallPart {
  Activity activity;
  std::uint32_t call = 0;   ///< Its index in the log.
  bool is_blocked = false;  ///< The thread only waits for the device, whose work accounts for the time.
};

/// In time order, none overlapping or empty.
std::vector<CallPart> classify_calls(const Trace& trace, const DeviceLog& log);

/// The time in which a command could have run and hadn't started.
Activity wait_on_free_device(const PlacedCommand& command);

/// What the device and its thread were doing at each moment.
Slices resolve_device(const DeviceLog& log, const std::vector<CallPart>& parts);

}  // namespace cltare
