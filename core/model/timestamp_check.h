// Holds a device's timestamps against the host's clock, because drivers return nonsense with CL_SUCCESS.
#pragma once

#include <optional>
#include <string>

#include "core/model/records.h"

namespace cltare {

/// A command's timestamps, with what the host saw of it.
struct ObservedCommand {
  Timestamps timestamps;
  Interval enqueue;    ///< The call that enqueued it. QUEUED lies inside.
  Nanos ended_by = 0;  ///< When a call that waited for it returned. END lies before.
  CommandKind kind = CommandKind::other;
};

/// Drivers that time their work well often leave such commands without timestamps, as NVIDIA's does maps. So
/// a fault in one costs that command its times, and is not held against the device's timer.
constexpr bool may_lack_timestamps(CommandKind kind) {
  using enum CommandKind;
  return kind == marker || kind == barrier || kind == map || kind == unmap || kind == pin || kind == unpin;
}

/// to - from, which is right across a wrap of the 64-bit counter.
constexpr Nanos timestamp_distance(std::uint64_t from, std::uint64_t to) {
  return static_cast<Nanos>(to - from);
}

/// Takes one device's commands in the order in which they were enqueued.
class TimestampCheck {
 public:
  explicit TimestampCheck(std::uint64_t timer_resolution_ns);

  /// What is wrong with the timestamps, as a phrase with the evidence. None if they can be believed.
  std::optional<std::string> fault(const ObservedCommand& command);

 private:
  [[nodiscard]] Nanos allowance(Nanos span) const;
  [[nodiscard]] std::optional<std::string> pace_fault(const ObservedCommand& earlier,
                                                      const ObservedCommand& later) const;

  Nanos granularity_;
  std::optional<ObservedCommand> first_;
  std::optional<ObservedCommand> previous_;
};

}  // namespace cltare
