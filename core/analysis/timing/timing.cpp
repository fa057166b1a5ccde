#include "core/analysis/timing/timing.h"

#include <map>

#include "core/model/large_vector.h"

namespace cltare {
namespace {

/// A rare fault in a long run costs only that command its times. More cost the device its timer.
constexpr std::size_t commands_per_allowed_fault = 100;

/// The commands whose timestamps come from one clock.
struct DeviceClock {
  TimestampCheck check;
  DeviceIndex device = 0;
  ClockFit fit;
  std::vector<std::uint32_t> fitted;  ///< Their indexes. They get their times once the fit can take no more.
};

struct FaultCount {
  std::size_t checked = 0;
  std::size_t faults = 0;
  std::string first_fault;
};

class Placer {
 public:
  explicit Placer(const Recording& recording)
      : recording_(recording),
        timing_{CallIndex(recording), std::vector<DeviceTiming>(recording.devices.size())},
        counts_(recording.devices.size()) {
    make_room(timing_.placed_indexes, recording.commands.size());
    timing_.placed_indexes.assign(recording.commands.size(), no_index);
    for (DeviceIndex index = 0; index < timing_.devices.size(); ++index) {
      DeviceTiming& device = timing_.devices[index];
      device.commands = PlacedCommands(recording.commands);
      if (timing_.devices.size() == 1) device.commands.reserve(recording.commands.size());
      if (const Plan* job = recording.job()) device.timer_fault = job->shares[index].timer_fault;
      if (recording.devices[index].type == DeviceType::host || !device.timer_fault.empty())
        device.timer = Timer::host;
    }
    for (const Call& call : timing_.calls.all()) {
      if (call.command != CommandId{} && recording.function(call).role == FunctionRole::signal)
        timing_.signals.push_back(call);
    }
  }

  Timing place() && {
    for (const Call& call : timing_.calls.all()) {
      const Command* command = call.result == 0 ? timing_.calls.command_of(call) : nullptr;
      if (command != nullptr && command->ended_by != 0 && command->status == 0) add(call, *command);
    }
    for (auto& [id, clock] : clocks_) end_fit(clock);
    for (DeviceIndex device = 0; device < counts_.size(); ++device) judge_timer(device);
    return std::move(timing_);
  }

 private:
  [[nodiscard]] ObservedCommand observe(const Command& command, Interval enqueue) const {
    ObservedCommand seen{command.timestamps, enqueue, std::max(command.ended_by, enqueue.end), command.kind};
    // NVIDIA's driver takes the QUEUED timestamp only once no user event holds the command back.
    const auto signal = std::ranges::lower_bound(timing_.signals, enqueue.begin, {}, &Call::begin);
    if (signal != timing_.signals.end() && signal->begin < seen.ended_by) seen.enqueue.end = seen.ended_by;
    return seen;
  }

  /// Contexts need not share a clock, and only the engine's queues are known to have one context a device.
  DeviceClock& clock_of(QueueId queue, DeviceIndex device) {
    const auto key = recording_.job() != nullptr ? device : static_cast<std::uint32_t>(queue);
    if (const auto known = clocks_.find(key); known != clocks_.end()) return known->second;
    const TimestampCheck check(recording_.devices[device].timer_resolution_ns);
    return clocks_.emplace(key, DeviceClock{check, device}).first->second;
  }

  void add(const Call& call, const Command& command) {
    const DeviceIndex device = recording_.device_of(call.queue);
    if (device == no_device || timing_.placed_index(command) != no_index) return;
    const ObservedCommand seen = observe(command, call.span());
    if (timing_.devices[device].timer == Timer::host) {
      append(device, command, call, seen.ended_by);
      return;
    }
    DeviceClock& clock = clock_of(call.queue, device);
    const auto fault = clock.check.fault(seen);
    if (fault && may_lack_timestamps(command.kind)) return;
    FaultCount& count = counts_[device];
    ++count.checked;
    if (fault && count.faults++ == 0) count.first_fault = *fault;
    if (fault) return;
    while (!clock.fit.take(seen)) end_fit(clock);
    // It gets its real times in `end_fit`. Until then it has its call's, since times near that pack best.
    push(clock.fitted, append(device, command, call, call.begin));
  }

  /// Places the command from the begin of its call to `end`.
  std::uint32_t append(DeviceIndex device, const Command& command, const Call& call, Nanos end) {
    PlacedCommands& commands = timing_.devices[device].commands;
    commands.push_back(
        {&command, {call.begin, call.begin, call.begin, end}, call.span(), call.begin, call.begin});
    return timing_.placed_indexes[timing_.calls.position_of(command)] =
               static_cast<std::uint32_t>(commands.size() - 1);
  }

  void end_fit(DeviceClock& clock) {
    PlacedCommands& commands = timing_.devices[clock.device].commands;
    for (const std::uint32_t index : clock.fitted) {
      PlacedCommand command = commands[index];
      command.at = clock.fit.place(observe(*command.record, command.enqueue));
      commands.set(index, command);
    }
    clock.fitted.clear();
    clock.fit = {};
  }

  void judge_timer(DeviceIndex index) {
    const auto& [checked, faults, first_fault] = counts_[index];
    DeviceTiming& device = timing_.devices[index];
    if (checked == 0) return;
    if (commands_per_allowed_fault * faults <= checked) {
      device.timer = Timer::device;
      return;
    }
    for (const PlacedCommand& command : device.commands)
      timing_.placed_indexes[timing_.calls.position_of(*command.record)] = no_index;
    device = {Timer::none, first_fault};
  }

  const Recording& recording_;
  Timing timing_;
  std::vector<FaultCount> counts_;  ///< One for each device.

  std::map<std::uint32_t, DeviceClock> clocks_;
};

}  // namespace

Timing time_commands(const Recording& recording) {
  return Placer(recording).place();
}

}  // namespace cltare
