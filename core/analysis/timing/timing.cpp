#include "core/analysis/timing/timing.h"

#include <map>
#include <utility>

#include <ranges>
#include "core/model/large_vector.h"

namespace cltare {
namespace {

/// The commands whose timestamps continue one anchor.
struct Fitting {
  ClockFit fit;
  /// Their indexes. They get their times once the fit can take no more.
  std::vector<std::uint32_t> commands;
};

/// The commands that are checked against each other.
struct DeviceClock {
  TimestampCheck check;
  DeviceIndex device = 0;
  std::array<Fitting, TimestampCheck::most_anchors> fittings;
};

class Placer {
 public:
  explicit Placer(const Recording& recording)
      : recording_(recording),
        timing_{CallIndex(recording), std::vector<DeviceTiming>(recording.devices.size())},
        tallies_(recording.devices.size()),
        latest_work_(recording.queues.size() + 1) {
    make_room(timing_.placed_indexes, recording.commands.size());
    timing_.placed_indexes.assign(recording.commands.size(), no_index);
    for (DeviceIndex index = 0; index < timing_.devices.size(); ++index) {
      DeviceTiming& device = timing_.devices[index];
      device.commands = PlacedCommands(recording.commands, timing_.calls.all());
      if (timing_.devices.size() == 1) device.commands.reserve(recording.commands.size());
      if (const Plan* job = recording.job()) device.timer_fault = job->shares[index].timer_fault;
      if (recording.devices[index].type == DeviceType::host || !device.timer_fault.empty())
        device.timer = Timer::host;
    }
    for (const Queue& queue : recording.queues) {
      if (queue.refuses_profiling && queue.device < timing_.devices.size())
        timing_.devices[queue.device].timer_fault = refused_profiling;
    }
    find_contention();
    for (const Call& call : timing_.calls.all()) {
      if (call.command != CommandId{} && recording.function(call).role == FunctionRole::signal)
        timing_.signals.push_back(call);
    }
  }

  Timing place() && {
    for (const Call& call : timing_.calls.all()) {
      const Command* command = timing_.calls.enqueued_by(call);
      const DeviceIndex device = command != nullptr ? recording_.device_of(call.queue) : no_device;
      if (device == no_device) continue;
      timing_.devices[device].has_commands = true;
      if (command->ended_by != 0 && command->status == 0) add(call, *command, device);
    }
    for (auto& [id, clock] : clocks_) end_fits(clock);
    for (DeviceIndex device = 0; device < tallies_.size(); ++device) judge_timer(device);
    if (std::ranges::equal(timing_.placed_indexes,
                           std::views::iota(std::size_t{0}, recording_.commands.size())))
      timing_.placed_indexes = std::vector<std::uint32_t>();
    return std::move(timing_);
  }

 private:
  /// A job's threads each have a context of their own.
  void find_contention() {
    if (recording_.program() == nullptr ||
        std::ranges::count(recording_.devices, nvidia_vendor, &DeviceInfo::vendor_id) == 0)
      return;
    const Call* longest_lasting = nullptr;
    for (const Call& call : recording_.calls) {
      if (longest_lasting != nullptr && call.begin < longest_lasting->end &&
          call.thread != longest_lasting->thread) {
        contended_from_ = longest_lasting->begin;
        return;
      }
      if (longest_lasting == nullptr || call.end > longest_lasting->end) longest_lasting = &call;
    }
  }

  [[nodiscard]] ObservedCommand observe(const Command& command, Interval enqueue) const {
    ObservedCommand seen{command.timestamps, enqueue, std::max(command.ended_by, enqueue.end), command.kind};
    // NVIDIA's driver takes the QUEUED timestamp only once no user event holds the command back. And where
    // threads compete, it leaves their commands to one of its own, which can fall far behind.
    const auto signal = std::ranges::lower_bound(timing_.signals, enqueue.begin, {}, &Call::begin);
    if ((signal != timing_.signals.end() && signal->begin < seen.ended_by) || enqueue.end >= contended_from_)
      seen.enqueue.end = seen.ended_by;
    return seen;
  }

  /// Contexts need not share a clock, and only the engine's queues are known to have one context a device.
  DeviceClock& clock_of(QueueId queue, DeviceIndex device) {
    const auto key = recording_.job() != nullptr ? device : static_cast<std::uint32_t>(queue);
    if (const auto known = clocks_.find(key); known != clocks_.end()) return known->second;
    const TimestampCheck check(recording_.devices[device].timer_resolution_ns);
    return clocks_.emplace(key, DeviceClock{check, device}).first->second;
  }

  void add(const Call& call, const Command& command, DeviceIndex device) {
    if (timing_.placed_index(command) != no_index) return;
    ObservedCommand seen = observe(command, call.span());
    if (timing_.devices[device].timer == Timer::host) {
      append(device, command, call, seen.ended_by);
      return;
    }
    if (recording_.function(call).migrates()) {
      // Intel's GPU driver ends a migration when someone first asks about it, which no check can tell.
      const DeviceInfo& info = recording_.devices[device];
      if (info.vendor_id == intel_vendor && info.type == DeviceType::gpu) return;
      seen.kind = CommandKind::map;
    }
    if (!recording_.queue(call.queue)->is_out_of_order) seen.in_order_queue = call.queue;
    DeviceClock& clock = clock_of(call.queue, device);
    const auto belief = clock.check.take(seen, tallies_[device]);
    if (!belief) return;
    const Command*& previous = latest_work_[static_cast<std::size_t>(call.queue)];
    if (belief->refutes_previous) refuted_.push_back(previous);
    if (!may_lack_timestamps(seen.kind)) previous = &command;
    if (belief->has_moved_anchors) end_fits(clock);
    Fitting& fitting = clock.fittings[belief->anchor];
    while (!fitting.fit.take(is_skewed(seen) ? without_skew(seen) : seen)) end_fit(device, fitting);
    // It gets its real times in `end_fit`. Until then it has its call's, since times near that pack best.
    push(fitting.commands, append(device, command, call, call.begin));
  }

  /// Places the command from the begin of its call to `end`.
  std::uint32_t append(DeviceIndex device, const Command& command, const Call& call, Nanos end) {
    PlacedCommands& commands = timing_.devices[device].commands;
    commands.push_back(
        {&command, &call, {call.begin, call.begin, call.begin, end}, call.span(), call.begin, call.begin});
    return timing_.placed_indexes[timing_.calls.position_of(command)] =
               static_cast<std::uint32_t>(commands.size() - 1);
  }

  void end_fit(DeviceIndex device, Fitting& fitting) {
    PlacedCommands& commands = timing_.devices[device].commands;
    for (const std::uint32_t index : fitting.commands) {
      PlacedCommand command = commands[index];
      const ObservedCommand seen = observe(*command.record, command.enqueue);
      command.at = fitting.fit.place(is_skewed(seen) ? without_skew(seen) : seen);
      if (is_skewed(seen))
        command.at.queued = command.at.submit = std::min(command.enqueue.end, command.at.start);
      commands.set(index, command);
    }
    fitting.commands.clear();
    fitting.fit = {};
  }

  void end_fits(DeviceClock& clock) {
    for (Fitting& fitting : clock.fittings) end_fit(clock.device, fitting);
  }

  void judge_timer(DeviceIndex index) {
    DeviceTiming& device = timing_.devices[index];
    if (tallies_[index].is_empty()) return;
    const auto fault = tallies_[index].verdict();
    device.timer = fault ? Timer::none : Timer::device;
    if (!fault || device.timer_fault.empty()) device.timer_fault = fault.value_or("");
    if (!fault && refuted_.empty()) return;
    std::ranges::sort(refuted_);
    for (const PlacedCommand& command :
         std::exchange(device.commands, PlacedCommands(recording_.commands, timing_.calls.all()))) {
      const bool is_kept = !fault && !std::ranges::binary_search(refuted_, command.record);
      timing_.placed_indexes[timing_.calls.position_of(*command.record)] =
          is_kept ? static_cast<std::uint32_t>(device.commands.size()) : no_index;
      if (is_kept) device.commands.push_back(command);
    }
  }

  const Recording& recording_;
  Timing timing_;
  std::vector<TimerTally> tallies_;          ///< One for each device.
  std::vector<const Command*> latest_work_;  ///< Each queue's latest believed kernel or transfer.
  std::vector<const Command*> refuted_;
  /// When two threads were first in calls at once, with an NVIDIA device.
  Nanos contended_from_ = INT64_MAX;
  std::map<std::uint32_t, DeviceClock> clocks_;
};

}  // namespace

Timing time_commands(const Recording& recording) {
  return Placer(recording).place();
}

bool knows_idle_time(const Timing& timing) {
  return std::ranges::none_of(timing.devices, [](const DeviceTiming& device) {
    return device.has_commands && device.timer == Timer::none;
  });
}

}  // namespace cltare
