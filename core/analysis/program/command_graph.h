// A traced program's commands on the host's clock, each with what it had to wait for. Unlike the engine, such
// a program has any number of threads and queues, in or out of order, with events between them. O(n log n).
#pragma once

#include "core/analysis/device_log.h"

namespace cltare {

/// A moment by which some work had ended. None if any of that work has no stamps.
using WorkEnd = std::optional<Nanos>;

constexpr std::uint32_t no_index = UINT32_MAX;

/// What is known of a call beyond its record.
struct CallLink {
  std::uint32_t command = no_index;  ///< That it enqueued, in the trace.
  std::uint32_t placed = no_index;   ///< The same in its device's log, if it has stamps.
  bool waits = false;                ///< It is clFinish, clWaitForEvents or a blocking enqueue.
  WorkEnd awaited_end;               ///< Of what it waits for, or of what must come before its command.
};

struct CommandGraph {
  std::vector<DeviceLog> logs;  ///< One for each device, without calls.
  std::vector<CallLink> links;  ///< One for each call.
  /// In which a command waited for the program to set a user event.
  std::vector<std::pair<DeviceIndex, Interval>> gated;
};

/// `calls` are all of the trace's, by their begins.
CommandGraph make_command_graph(const Trace& trace, const std::vector<Call>& calls);

}  // namespace cltare
