#pragma once

#include <memory>
#include <span>

#include "core/model/trace.h"

namespace cltare {

constexpr std::uint32_t no_index = UINT32_MAX;

/// What is known of a call beyond its record.
struct CallLink {
  std::uint32_t command = no_index;  ///< That it enqueued, in the trace.
  std::uint32_t placed = no_index;   ///< The same in its device's log, if it has stamps.
  bool waits = false;                ///< It is clFinish, clWaitForEvents or a blocking enqueue.
};

/// A traced program's calls, and their commands. It points into the trace.
class ProgramCalls {
 public:
  enum class Role : std::uint8_t { other, finish, wait_for_events, flush, signal };

  explicit ProgramCalls(const Trace& trace);

  /// By their begins, with those that had not returned.
  [[nodiscard]] std::span<const Call> all() const { return calls_; }

  [[nodiscard]] Role role_of(const Call& call) const {
    const auto name = static_cast<std::size_t>(call.name);
    return name < roles_.size() ? roles_[name] : Role::other;
  }
  [[nodiscard]] CallLink link_of(const Call& call) const;
  /// Without `waits`.
  [[nodiscard]] CallLink link_of(CommandId id) const;
  /// `command` is its position in the trace.
  void set_placed(std::size_t command, std::uint32_t placed) { placed_[command] = placed; }

 private:
  static constexpr std::uint32_t ids_a_group = 8;

  std::span<const Call> calls_;
  std::shared_ptr<const std::vector<Call>> sorted_copy_;  ///< Only where the trace's own won't do.
  std::span<const Command> commands_;
  std::vector<Role> roles_;  ///< By the name's id.
  /// Commands come in the order of their ids, with gaps. This has where each group of ids begins among them.
  std::vector<std::uint32_t> group_starts_;
  std::vector<std::uint32_t> placed_;  ///< For each command.
};

inline CallLink ProgramCalls::link_of(CommandId id) const {
  const auto number = static_cast<std::uint32_t>(id);
  if (number == 0 || number / ids_a_group >= group_starts_.size()) return {};
  const std::uint32_t first = group_starts_[number / ids_a_group];
  auto index =
      static_cast<std::uint32_t>(std::min<std::size_t>(first + number % ids_a_group, commands_.size() - 1));
  while (index > first && commands_[index].id > id) --index;
  return commands_[index].id == id ? CallLink{index, placed_[index]} : CallLink{};
}

inline CallLink ProgramCalls::link_of(const Call& call) const {
  const CallLink link = link_of(call.command);
  if (link.command == no_index || commands_[link.command].queue != call.queue) {
    const Role role = role_of(call);
    return {.waits = role == Role::wait_for_events || (role == Role::finish && call.queue != QueueId{})};
  }
  return call.result == 0 ? CallLink{link.command, link.placed, commands_[link.command].is_blocking}
                          : CallLink{link.command};
}

}  // namespace cltare
