// One device's calls and commands, joined up and on the host's clock.
#pragma once

#include <string>
#include <vector>

#include "core/analysis/category.h"
#include "core/analysis/clock_fit.h"
#include "core/model/trace.h"

namespace cltare {

/// Which clock timed a device's commands.
enum class Timer : std::uint8_t { device, host, none };
constexpr auto words_of(Timer /*tag*/) {
  return word_list("device", "host", "none");
}

struct PlacedCommand {
  const Command* record = nullptr;  ///< In the trace.
  HostStamps at;
  Interval enqueue;
  Nanos previous_end = 0;  ///< Of all that it had to wait for.
  /// From here to its start, it had been submitted or flushed and nothing before it was left to run.
  Nanos ready = 0;
  /// Inferred for a first launch: the driver compiled in the enqueue call, or while the device stood free.
  bool compiled_in_call = false;
  bool compiled_in_queue = false;

  [[nodiscard]] bool compiled_at_launch() const { return compiled_in_call || compiled_in_queue; }
  /// From when it was both asked for and first in line, to its start.
  [[nodiscard]] Interval held_up() const { return {std::max(enqueue.begin, previous_end), at.start}; }
  [[nodiscard]] Interval running() const { return {at.start, at.end}; }
};

struct DeviceLog {
  Timer timer = Timer::none;
  bool competes_for_cores = false;  ///< Another device of the job is the same processor.
  std::string timer_fault;          ///< Why the device's own stamps were not believed, or empty.
  std::vector<Call> calls;  ///< In order. The last may not have returned. A traced program keeps its own.
  std::vector<PlacedCommand> commands;  ///< In order. Empty if the timer is `none`.
  /// In a traced program: each millisecond or more in which a command could have run, but nothing had flushed
  /// it.
  std::vector<Interval> unflushed;
};

/// One for each of the plan's devices.
std::vector<DeviceLog> make_device_logs(const Trace& trace);

/// Their positions.
std::vector<std::uint32_t> order_of_starts(const std::vector<PlacedCommand>& commands);

Category category_of(CommandKind kind);

/// Whether the call blocks until its queue is empty.
bool is_wait(const Trace& trace, const Call& call);

}  // namespace cltare
