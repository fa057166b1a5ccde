// Holds a device's timestamps against the host's clock, because drivers return nonsense with CL_SUCCESS.
//
// Healthy drivers have odd habits too, so a command is judged apart from its device. A command is lost if its
// own timestamps can't be right. If they are sound but don't continue the earlier ones, the clock has wrapped
// or stepped, or another clock made them, and they begin a new anchor. Only a device that loses many
// commands, or needs many anchors, loses its timer.
#pragma once

#include <array>
#include <map>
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
  QueueId in_order_queue{};  ///< None if its queue may run commands side by side.
};

/// The fault of a device that has no timestamps to judge.
constexpr const char* refused_profiling = "it refuses a queue with profiling";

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

/// Whether another clock made START and END than QUEUED. On AMD the two part while the machine sleeps.
bool is_skewed(const ObservedCommand& command);
/// A skewed command as if it had been queued at its START, at any time that the host's view allows.
ObservedCommand without_skew(const ObservedCommand& command);

/// What the checks of one device's commands have found.
struct TimerTally {
  std::size_t believed = 0;
  std::size_t believed_kernels = 0;
  std::size_t faults = 0;
  std::size_t unstamped = 0;  ///< Transfers that have no timestamps at all.
  std::size_t leaps = 0;      ///< New anchors that are seconds away from the last.
  std::size_t steps = 0;      ///< Nearer ones, which a clock with the wrong rate needs too.
  bool has_lost_kernel = false;
  bool is_rate_proven = false;
  Interval span;
  std::string first_fault;
  std::string first_jump;

  [[nodiscard]] bool is_empty() const { return believed + faults + unstamped == 0; }
  /// Why the device's timer can't be trusted, as a phrase with the evidence. None if it can.
  [[nodiscard]] std::optional<std::string> verdict() const;
};

/// Takes the commands of one device or queue in the order in which they were enqueued.
class TimestampCheck {
 public:
  static constexpr std::size_t most_anchors = 4;

  struct Belief {
    std::size_t anchor = 0;  ///< That its START and END belong to.
    bool has_moved_anchors = false;
    bool refutes_previous = false;  ///< The command before it in its queue can't have ended as it claims.
  };

  explicit TimestampCheck(std::uint64_t timer_resolution_ns);

  /// None if the command is lost.
  std::optional<Belief> take(const ObservedCommand& command, TimerTally& tally);

 private:
  /// A timestamp, and when on the host's clock it was taken.
  struct Reading {
    std::uint64_t stamp = 0;
    Interval time;
  };
  struct Anchor {
    Reading first;     ///< Shows a slow drift.
    Reading previous;  ///< Shows a jump.
  };
  struct Predecessor {
    ObservedCommand command;
    std::size_t anchor = 0;
  };

  [[nodiscard]] Nanos allowance(Nanos span) const;
  [[nodiscard]] std::optional<std::string> own_fault(const ObservedCommand& command) const;
  [[nodiscard]] bool keeps_pace(const Reading& earlier, const Reading& later) const;
  /// False if it fits none.
  bool continue_anchor(const Reading& reading, Belief& belief, TimerTally& tally);
  void begin_anchor(const Reading& reading, Belief& belief, TimerTally& tally);
  [[nodiscard]] bool overlaps_previous(const ObservedCommand& command, std::size_t anchor);

  Nanos granularity_;
  std::array<std::optional<Anchor>, most_anchors> anchors_;
  std::size_t latest_anchor_ = 0;
  Nanos latest_fault_end_ = 0;
  std::size_t sharing_fault_ = 0;
  std::map<QueueId, Predecessor> predecessors_;
};

}  // namespace cltare
