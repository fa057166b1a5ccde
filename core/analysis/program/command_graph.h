// A traced program's commands on the host's clock, each with what it had to wait for. Unlike the engine, such
// a program has any number of threads and queues, in or out of order, with events between them. O(n log n).
#pragma once

#include "core/analysis/device_log.h"
#include "core/analysis/program/program_calls.h"

namespace cltare {

/// Stands for the end of work that has no stamps. Whatever waits for that too has no known end either.
constexpr Nanos unknown_end = INT64_MAX;

/// What a call waits for, or what must come before its command.
struct Awaited {
  Nanos end = 0;
  Nanos gate = 0;  ///< When the program set the last user event among that.

  [[nodiscard]] std::optional<Nanos> known_end() const {
    return end == unknown_end ? std::nullopt : std::optional(end);
  }
};

struct CommandGraph {
  std::vector<DeviceLog> logs;   ///< One for each device, without calls.
  std::vector<Awaited> awaited;  ///< One for each call that `awaits`.
};

inline bool awaits(const CallLink& link) {
  return link.waits || link.command != no_index;
}

CommandGraph make_command_graph(const Trace& trace, ProgramCalls& calls);

}  // namespace cltare
