#include "core/analysis/findings/buffer_reuse.h"

#include <map>
#include <ranges>

namespace cltare {
namespace {

/// The share of the first commands' time on a CPU device that is page faults, going by the process's system
/// time. `in_calls` is what making and releasing took, and `busy` the commands' time on all their cores.
double share_of_page_faults(const Recording& recording, const Calls& made, Nanos in_calls, Nanos busy) {
  const auto is_measured = [&](const Call* call) {
    return recording.allocation(*call)->user_time > 0 &&
           recording.process_of(*call) == recording.process_of(*made.front());
  };
  auto measured = made | std::views::filter(is_measured);
  const auto count = std::ranges::distance(measured);
  if (count < 2) return 0;
  const Allocation& first = *recording.allocation(*measured.front());
  const Allocation& last = *recording.allocation(*measured.back());
  // The last buffer's use comes after the last reading.
  const double all = fraction(count, count - 1);
  const double system =
      all * static_cast<double>(last.system_time - first.system_time) - static_cast<double>(in_calls);
  const double user = all * static_cast<double>(last.user_time - first.user_time);
  const double used = std::min(static_cast<double>(busy), system + user);
  return system > 0 && used > 0 ? std::min(system / used, 1.0) : 0;
}

}  // namespace

Calls replacing_allocations(const ProfiledRun& run) {
  struct Buffers {
    std::int64_t live = 0;
    std::int64_t most_live = 0;  ///< Just after an allocation.
  };
  // clEnqueueSVMFree frees any number of allocations, so they can't be counted if it is used.
  if (run.recording.has_called(ApiFunction::clEnqueueSVMFree)) return {};
  std::map<std::uint32_t, Buffers> by_process;
  Calls repeats;
  for (const Call& call : run.analysis.timing.calls.all()) {
    const FunctionInfo& function = run.recording.function(call);
    if (function.object != ObjectKind::memory || call.result != 0) continue;
    Buffers& buffers = by_process[run.recording.process_of(call)];
    buffers.live += function.role == FunctionRole::release ? -1 : 1;
    if (function.role != FunctionRole::make) continue;
    if (run.recording.allocation(call) != nullptr && buffers.live <= buffers.most_live)
      repeats.push_back(&call);
    buffers.most_live = std::max(buffers.most_live, buffers.live);
  }
  return repeats;
}

BufferReuse reuse_of(const ProfiledRun& run, const Calls& made) {
  const Recording& recording = run.recording;
  const Timing& timing = run.analysis.timing;
  BufferReuse reuse;
  CallSet releases(timing.calls);
  CallSet on_processor(timing.calls);
  CallSet elsewhere(timing.calls);
  struct Unused {
    std::int64_t buffers = 0;  ///< That are not released yet.
    bool awaits_launch = false;
  };
  std::vector<Unused> by_thread(recording.threads.size() + 1);
  Nanos making = 0;
  Nanos processor_time = 0;
  Nanos core_time = 0;
  auto next = made.begin();
  for (const Call& call : std::span(made.front(), &timing.calls.all().back() + 1)) {
    Unused& unused = by_thread[recording.thread_slot(call.thread)];
    const FunctionInfo& function = recording.function(call);
    if (next != made.end() && *next == &call) {
      ++next;
      unused = {unused.buffers + 1, true};
      making = bounded_sum(making, call.span().length());
    } else if (function.object == ObjectKind::memory && function.role == FunctionRole::retain) {
      ++unused.buffers;
    } else if (function.object == ObjectKind::memory && function.role == FunctionRole::release &&
               unused.buffers > 0) {
      --unused.buffers;
      releases.add(call);
      reuse.releasing = bounded_sum(reuse.releasing, call.span().length());
    }
    const auto command =
        unused.buffers > 0 || unused.awaits_launch ? timing.placed_command_of(recording, call) : std::nullopt;
    if (!command) continue;
    const bool is_launch = command->record->kind == CommandKind::kernel;
    const bool is_next_launch = is_launch && std::exchange(unused.awaits_launch, false);
    const bool is_first_use = command->record->new_data_mib + command->record->new_memory_mib > 0;
    const DeviceInfo& device = recording.devices[recording.device_of(call.queue)];
    if (device.is_processor() && is_first_use) {
      on_processor.add(call);
      processor_time = bounded_sum(processor_time, command->running().length());
      core_time = bounded_sum(core_time, bounded_product(command->running().length(),
                                                         is_launch ? std::max(device.compute_units, 1U) : 1));
    } else if (!device.is_processor() && is_launch && (is_first_use || is_next_launch) &&
               !command->compiled_at_launch()) {
      elsewhere.add(call);
      reuse.first_touch = bounded_sum(
          reuse.first_touch,
          Interval{longest_plain_launch, std::max(call.span().length(), command->held_up().length())}
              .length());
    }
  }
  const double faults = share_of_page_faults(recording, made, making + reuse.releasing, core_time);
  reuse.first_touch =
      bounded_sum(reuse.first_touch, static_cast<Nanos>(faults * static_cast<double>(processor_time)));
  const auto without_faults = [faults](Step& step) {
    step.run -= static_cast<Nanos>(faults * static_cast<double>(step.run));
  };
  const auto without_placing = [&run = run.analysis, &recording](Step& step) {
    const CommandPrice& price = run.prices[recording.device_of(step.record->queue)].of(CommandKind::kernel);
    step.stop_waiting();
    step.limit_overhead(price.call > 0 ? price.call - price.surcharges[0].call : longest_plain_launch);
  };
  reuse.edit = both(for_calls(releases, &Step::drop),
                    both(for_calls(on_processor, without_faults), for_calls(elsewhere, without_placing)));
  return reuse;
}

}  // namespace cltare
