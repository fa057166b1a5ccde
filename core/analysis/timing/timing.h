// The first stage of the analysis: it decides which clock to believe for each device, and places the
// device's commands on the host's clock.
#pragma once

#include "core/analysis/timing/call_index.h"
#include "core/analysis/timing/placed_commands.h"

namespace cltare {

/// Which clock timed a device's commands.
enum class Timer : std::uint8_t { device, host, none };
constexpr auto words_of(Timer /*tag*/) {
  return word_list("device", "host", "none");
}

struct DeviceTiming {
  Timer timer = Timer::none;
  bool has_commands = false;  ///< With times or without.
  std::string timer_fault;    ///< Why the device's own timestamps were not believed, or empty.
  PlacedCommands commands;    ///< Those whose times are known, in the order of their enqueue calls.
  /// Each stretch in which a command could have run but nothing had flushed it. The graph finds these.
  std::vector<Interval> unflushed;
};

struct Timing {
  CallIndex calls;
  std::vector<DeviceTiming> devices;
  std::vector<Call> signals;  ///< The calls that set a user event.
  /// One for each of the recording's commands. Empty if each has the same position there and on its device.
  std::vector<std::uint32_t> placed_indexes;

  /// The command's position among its device's `commands`, or `no_index` if its times are not known.
  [[nodiscard]] std::uint32_t placed_index(const Command& command) const {
    const std::size_t position = calls.position_of(command);
    return placed_indexes.empty() ? static_cast<std::uint32_t>(position) : placed_indexes[position];
  }
  /// None unless the call enqueued a command whose times are known.
  [[nodiscard]] std::optional<PlacedCommand> placed_command_of(const Recording& recording,
                                                               const Call& call) const {
    const Command* command = calls.enqueued_by(call);
    const std::uint32_t index = command != nullptr ? placed_index(*command) : no_index;
    if (index == no_index) return std::nullopt;
    return devices[recording.device_of(call.queue)].commands[index];
  }
};

/// O(n). The result borrows the recording's tables.
Timing time_commands(const Recording& recording);

/// Whether every device that is used has timestamps, without which its idle time is not known.
bool knows_idle_time(const Timing& timing);

}  // namespace cltare
