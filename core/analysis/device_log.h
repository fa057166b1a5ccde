// One device's calls and commands, joined up and on the host's clock.
#pragma once

#include <string>
#include <vector>

#include "core/analysis/category.h"
#include "core/analysis/placed_commands.h"

namespace cltare {

/// Which clock timed a device's commands.
enum class Timer : std::uint8_t { device, host, none };
constexpr auto words_of(Timer /*tag*/) {
  return word_list("device", "host", "none");
}

struct DeviceLog {
  Timer timer = Timer::none;
  bool competes_for_cores = false;  ///< Another device of the job is the same processor.
  std::string timer_fault;          ///< Why the device's own stamps were not believed, or empty.
  std::vector<Call> calls;  ///< In order. The last may not have returned. A traced program keeps its own.
  PlacedCommands commands;  ///< In order. Empty if the timer is `none`.
  /// In a traced program: each millisecond or more in which a command could have run, but nothing had flushed
  /// it.
  std::vector<Interval> unflushed;
};

/// One for each of the plan's devices.
std::vector<DeviceLog> make_device_logs(const Trace& trace);

Category category_of(CommandKind kind);

/// Whether the call blocks until its queue is empty.
bool is_wait(const Trace& trace, const Call& call);

}  // namespace cltare
