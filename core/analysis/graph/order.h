// The graph's edges of order: what each command and each wait had to wait for.
//
// It assumes only OpenCL's own rules, for any number of threads and queues. A command follows the events in
// its list, and also everything before it in an in-order queue, or the last barrier in an out-of-order one.
// A driver may hold a command back until its queue is flushed, which every wait does too.
//
// One pass over the calls, in time order, keeps for each queue its latest work and which commands are not
// flushed yet. That gives each call one edge, which leads to a join where it awaits several things. Work with
// no times has an unknown end, and so has whatever follows it, until a wait shows that the queue has run
// empty. A second pass, over each device's commands in the order of their starts, works out when each was
// ready to run. It costs O(n log n), and O(n) for in-order queues without lists of events.
//
// What a thread waits for outside OpenCL leaves no record. It is inferred to have waited for another thread
// if it wakes just after that one's call, or begins after it, unless it was seen to sleep or to lack a core.
#pragma once

#include "core/analysis/graph/host_threads.h"
#include "core/analysis/timing/timing.h"

namespace cltare {

/// What an edge leads to.
struct Node {
  enum class Kind : std::uint8_t { none, command, signal, join };
  static constexpr std::uint32_t largest_index = (1 << 29) - 1;

  /// Among the recording's commands, of which this has times; the timing's signals; or the joins.
  std::uint32_t index : 29;
  Kind kind : 2;
  bool has_untimed_work : 1;  ///< Beside that, so its end is not known.
};

/// It ends with the later of the two.
struct Join {
  Node first{};
  Node second{};
  Nanos end = 0;
  Nanos last_signal = 0;
};

/// Inferred: before that call, its thread waited for the latest call of another.
struct Wake {
  std::uint32_t call = 0;
  ThreadId by{};
};

/// When a node ended, as far as that is known.
struct Awaited {
  Nanos end = 0;
  Nanos last_signal = 0;  ///< When the program set the last of the user events among that.
  bool has_untimed_work = false;

  [[nodiscard]] std::optional<Nanos> known_end() const {
    return has_untimed_work ? std::nullopt : std::optional(end);
  }
};

struct Order {
  std::vector<Node> awaited;  ///< For each call: what it waits for, or what must come before its command.
  std::vector<Join> joins;    ///< Each comes after those that it leads to.
  std::vector<Wake> wakes;    ///< In the calls' order.
  std::vector<Dependency> dependencies;  ///< Sorted by their waiters.

  [[nodiscard]] std::span<const Dependency> events_of(CommandId waiter) const {
    return std::ranges::equal_range(dependencies, waiter, {}, &Dependency::waiter);
  }
  [[nodiscard]] Awaited times_of(Node node, const Recording& recording, const Timing& timing) const;
};

/// Whether the call is a clFinish or a clWaitForEvents.
inline bool is_wait(const FunctionInfo& function, const Call& call) {
  return function.role == FunctionRole::wait ||
         (function.role == FunctionRole::finish && call.queue != QueueId{});
}

/// Also fills in when each of the timing's commands was ready.
Order find_order(const Recording& recording, const HostThreads& host, Timing& timing);

}  // namespace cltare
