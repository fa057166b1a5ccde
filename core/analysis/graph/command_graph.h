// The second stage of the analysis: what each command and each wait had to wait for.
//
// It assumes only OpenCL's own rules, for any number of threads and queues. A command follows the events in
// its list, and also everything before it in an in-order queue, or the last barrier in an out-of-order one.
// A driver may hold a command back until its queue is flushed, which every wait does too.
//
// One pass over the calls, in time order, keeps for each queue when its work ends and which commands are not
// flushed yet. That gives each call the end of what it awaits. Work with no times has an unknown end, and so
// has whatever follows it, until a wait shows that the queue has run empty. A second pass, over each device's
// commands in the order of their starts, works out when each was ready to run. It costs O(n log n), and O(n)
// for in-order queues without lists of events.
#pragma once

#include "core/analysis/timing/timing.h"

namespace cltare {

constexpr Nanos unknown_end = INT64_MAX;

/// What a call waits for, or what must come before its command.
struct Awaited {
  Nanos end = 0;
  Nanos last_signal = 0;  ///< When the program set the last of the user events among that.

  [[nodiscard]] std::optional<Nanos> known_end() const {
    return end == unknown_end ? std::nullopt : std::optional(end);
  }
};

struct CommandGraph {
  Timing timing;                 ///< Its commands now say when they were ready, and which stalled.
  std::vector<Awaited> awaited;  ///< One for each call that has a command or `is_wait`, in the calls' order.
};

/// Whether the call is a clFinish or a clWaitForEvents.
inline bool is_wait(const FunctionInfo& function, const Call& call) {
  return function.role == FunctionRole::wait ||
         (function.role == FunctionRole::finish && call.queue != QueueId{});
}

CommandGraph make_command_graph(const Recording& recording, Timing timing);

}  // namespace cltare
