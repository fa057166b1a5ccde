#pragma once

#include <algorithm>
#include <memory>

#include "core/model/recording.h"

namespace cltare {

constexpr std::uint32_t no_index = UINT32_MAX;

/// How long the call's thread is known to have been off the processor since its call before.
inline Nanos known_sleep(const Call& call) {
  return call.asleep_us != unknown_sleep ? call.asleep_us * microsecond : 0;
}

/// All of a recording's calls, and a quick way from each to its command. It borrows the recording's tables.
class CallIndex {
 public:
  explicit CallIndex(const Recording& recording);

  /// In the order of their begins, with those that had not returned.
  [[nodiscard]] std::span<const Call> all() const { return calls_; }
  /// Null if no record has that id.
  [[nodiscard]] const Command* command(CommandId id) const;
  /// The command that `call` enqueued or tried to, or null.
  [[nodiscard]] const Command* command_of(const Call& call) const {
    const Command* found = call.command != CommandId{} ? command(call.command) : nullptr;
    return found != nullptr && found->queue == call.queue ? found : nullptr;
  }
  /// The same, but null too if the driver refused the call.
  [[nodiscard]] const Command* enqueued_by(const Call& call) const {
    return call.result == 0 ? command_of(call) : nullptr;
  }
  [[nodiscard]] std::size_t position_of(const Call& call) const { return &call - calls_.data(); }
  /// Among the recording's commands.
  [[nodiscard]] std::size_t position_of(const Command& command) const { return &command - commands_.data(); }

 private:
  /// Ids below the first wrap around, and so land past the last group.
  [[nodiscard]] std::uint64_t offset_of(CommandId id) const {
    return static_cast<std::uint64_t>(id) - first_id_;
  }

  std::span<const Call> calls_;
  std::shared_ptr<const std::vector<Call>> with_open_calls_;  ///< A copy, made only if there are any.
  std::span<const Command> commands_;
  // Commands' ids have gaps. Ids are taken in groups of 2^group_bits_, and this has where each group begins.
  std::vector<std::uint32_t> group_starts_;
  std::uint64_t first_id_ = 0;
  int group_bits_ = 3;
};

inline const Command* CallIndex::command(CommandId id) const {
  const std::uint64_t group = offset_of(id) >> group_bits_;
  if (id == CommandId{} || group_starts_.empty() || group >= group_starts_.size() - 1) return nullptr;
  const Command* first = commands_.data() + group_starts_[group];
  const Command* last = commands_.data() + group_starts_[group + 1];
  // With no gap before it in its group, its place is known without a search.
  const std::uint64_t guess = offset_of(id) - (group << group_bits_);
  if (guess < static_cast<std::uint64_t>(last - first) && first[guess].id == id) return first + guess;
  const Command* found = std::ranges::lower_bound(first, last, id, {}, &Command::id);
  return found != last && found->id == id ? found : nullptr;
}

}  // namespace cltare
