// A change to a traced program, as a change to the durations that it is replayed with.
#pragma once

#include <functional>

#include "core/analysis/timing/timing.h"

namespace cltare {

/// One call, with the thread's own time before it and the command that it enqueued.
///
///     thread    running, asleep | call |   waits ....................   | lag |
///     device                           | latency | run                 |
///                  the command before it |  gap  |
struct Step {
  const Call* record = nullptr;
  std::size_t position = 0;                ///< Among the calls.
  const PlacedCommand* command = nullptr;  ///< Null unless it has one with known times.

  Nanos running = 0;
  Nanos asleep = 0;
  bool keeps_pace = false;  ///< It comes as long after the thread's last such step as it did, or later.
  Nanos call = 0;
  bool waits = false;  ///< For its command, or else for those of its queue or its list of events.
  Nanos lag = 0;
  // The command starts once both of these have passed.
  Nanos latency = 0;
  Nanos gap = 0;
  Nanos run = 0;

  void stop_waiting() {
    waits = false;
    lag = 0;
  }
  /// The program no longer makes the call.
  void drop() {
    stop_waiting();
    call = latency = gap = run = 0;
  }
  /// Takes out the work that a driver does around a command, and leaves no part of that above `most`.
  void limit_overhead(Nanos most) {
    for (Nanos* part : {&call, &lag, &latency, &gap}) *part = std::min(*part, most);
  }
};

/// It sees every step once, in order. Each replay works on a copy, so it may keep state.
using Edit = std::function<void(Step&)>;

/// Some of a run's calls.
class CallSet {
 public:
  /// Borrows the calls.
  explicit CallSet(const CallIndex& calls, std::span<const Call* const> members = {}) : calls_(calls.all()) {
    for (const Call* call : members) add(*call);
  }

  void add(const Call& call) {
    if (has_.empty()) has_.resize(calls_.size());
    has_[&call - calls_.data()] = true;
  }
  [[nodiscard]] bool contains(const Step& step) const { return !has_.empty() && has_[step.position]; }

 private:
  std::span<const Call> calls_;
  std::vector<bool> has_;
};

/// Makes `change` to the steps of those calls.
inline Edit for_calls(CallSet calls, Edit change) {
  return [calls = std::move(calls), change = std::move(change)](Step& step) {
    if (calls.contains(step)) change(step);
  };
}

inline Edit both(Edit first, Edit then) {
  return [first = std::move(first), then = std::move(then)](Step& step) {
    first(step);
    then(step);
  };
}

}  // namespace cltare
