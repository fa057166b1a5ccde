// The layer works between two calls, where its time looks like the program's own. Its long stretches have
// records, and of the rest only the total is known. So each of those records and each call's share of the
// rest is a debt of its thread, which the pauses that follow pay off.
#include "core/analysis/replay/tracing_cost.h"
#include "core/analysis/graph/host_threads.h"

namespace cltare {
namespace {

/// What the driver charged for the event that tracing gave this command.
const Surcharge& surcharge_of(const Recording& recording, const Prices& prices, const Command& command) {
  static constexpr Surcharge none;
  const DeviceIndex device = recording.device_of(command.queue);
  if (device == no_device || (command.gives_event && recording.queue(command.queue)->was_profiled))
    return none;
  return prices[device].of(command.kind).surcharges[command.gives_event ? 1 : 0];
}

class TracingRemover {
 public:
  TracingRemover(const Recording& recording, const Timing& timing, const Prices& prices)
      : recording_(&recording),
        prices_(&prices),
        debts_(recording.threads.size() + 1),
        detours_(all_detours(recording)) {
    const bool is_for_commands = std::ranges::any_of(
        timing.devices, [](const DeviceTiming& device) { return !device.commands.empty(); });
    Nanos shares = is_for_commands ? 0 : std::ssize(timing.calls.all());
    for (const DeviceTiming& device : timing.devices) shares += static_cast<Nanos>(device.commands.size());
    const Nanos share = recording.heartbeat ? recording.heartbeat->own_time / std::max<Nanos>(shares, 1) : 0;
    each_command_ = is_for_commands ? share : 0;
    each_call_ = recording.program()->cost_per_call + (is_for_commands ? 0 : share);
  }

  void operator()(Step& step) {
    const Call& call = *step.record;
    for (; next_ < detours_.size() && detours_[next_].end <= call.begin; ++next_)
      owe(detours_[next_].thread, Interval{detours_[next_].begin, detours_[next_].end}.length());
    Nanos& debt = debts_[recording_->thread_slot(call.thread)];
    // Time in the layer can include time off the CPU.
    for (Nanos* pause : {&step.running, &step.asleep}) {
      const Nanos paid = std::clamp<Nanos>(*pause, 0, debt);
      *pause -= paid;
      debt -= paid;
    }
    owe(call.thread, each_call_ + (step.command != nullptr ? each_command_ : 0));
    if (step.command != nullptr) remove_surcharge(step);
  }

 private:
  void owe(ThreadId thread, Nanos time) {
    Nanos& debt = debts_[recording_->thread_slot(thread)];
    debt = bounded_sum(debt, time);
  }

  void remove_surcharge(Step& step) const {
    const Command& command = *step.command->record;
    const Surcharge& added = surcharge_of(*recording_, *prices_, command);
    // Where an event makes a small command quicker, the driver takes another way with it. NVIDIA's does for
    // reads. Then the traced times say nothing, and the probe's take their place.
    constexpr std::uint64_t largest_small_command = 4096;
    if (added.call < 0 && added.gap < 0 && !command.is_blocking && command.bytes > 0 &&
        command.bytes <= largest_small_command) {
      step.stop_waiting();
      step.limit_overhead(0);
      step.call = prices_->at(recording_->device_of(command.queue)).of(command.kind).call - added.call;
      step.gap = added.least_gap;
      return;
    }
    step.call = std::max<Nanos>(step.call - (command.is_blocking ? added.blocking_call : added.call), 0);
    step.run = std::max<Nanos>(step.run - added.run, 0);
    // Commands that pile up can follow each other more closely than the probe's did.
    if (added.gap != 0 && !command.is_blocking)
      step.gap = std::max({step.gap - added.gap, std::min(added.least_gap, step.gap), -step.run});
  }

  const Recording* recording_;
  const Prices* prices_;
  Nanos each_call_ = 0;
  Nanos each_command_ = 0;
  std::vector<Nanos> debts_;  ///< By thread.
  std::vector<Detour> detours_;
  std::size_t next_ = 0;  ///< The first of those that is not owed yet.
};

}  // namespace

Edit without_tracing(const Recording& recording, const Timing& timing, const Prices& prices) {
  return TracingRemover(recording, timing, prices);
}

Nanos unrecorded_tracing_time(const Recording& recording) {
  return bounded_sum(bounded_product(recording.program()->cost_per_call, std::ssize(recording.calls) + 1),
                     recording.heartbeat ? recording.heartbeat->own_time : 0);
}

Interval without_last_detours(const Recording& recording, Interval life) {
  if (recording.calls.empty()) return life;
  const Call& last = *std::ranges::max_element(recording.calls, {}, &Call::end);
  const Interval ending{last.end, life.end};
  for (const Detour& detour : all_detours(recording)) {
    if (detour.thread == last.thread)
      life.end = std::max(life.end - overlap({detour.begin, detour.end}, ending).length(),
                          std::min(last.end, life.end));
  }
  return life;
}

}  // namespace cltare
