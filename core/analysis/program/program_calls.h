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
  /// For a command that `link_of` knows.
  void set_placed(CommandId id, std::uint32_t placed) {
    by_id_[static_cast<std::size_t>(id)].second = placed;
  }

 private:
  std::span<const Call> calls_;
  std::shared_ptr<const std::vector<Call>> sorted_copy_;  ///< Only where the trace's own won't do.
  std::span<const Command> commands_;
  std::vector<Role> roles_;                                     ///< By the name's id.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> by_id_;  ///< A link's two indexes.
};

inline CallLink ProgramCalls::link_of(CommandId id) const {
  const auto number = static_cast<std::size_t>(id);
  return number < by_id_.size() ? CallLink{by_id_[number].first, by_id_[number].second} : CallLink{};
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
