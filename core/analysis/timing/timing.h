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
  std::string timer_fault;  ///< Why the device's own timestamps were not believed, or empty.
  PlacedCommands commands;  ///< Those whose times are known, in the order of their enqueue calls.
  /// Each stretch in which a command could have run but nothing had flushed it. The graph finds these.
  std::vector<Interval> unflushed;
};

struct Timing {
  CallIndex calls;
  std::vector<DeviceTiming> devices;
  std::vector<Call> signals;                  ///< The calls that set a user event.
  std::vector<std::uint32_t> placed_indexes;  ///< One for each of the recording's commands.

  /// The command's position among its device's `commands`, or `no_index` if its times are not known.
  [[nodiscard]] std::uint32_t placed_index(const Command& command) const {
    return placed_indexes[calls.position_of(command)];
  }
};

/// O(n). The result borrows the recording's tables.
Timing time_commands(const Recording& recording);

}  // namespace cltare
