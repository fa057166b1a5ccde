#include "core/analysis/findings/remedies.h"

#include <ranges>

namespace cltare {
namespace {

/// A longer pause is more than a binding's handling of one call.
constexpr Nanos longest_binding_time = 50 * microsecond;
/// Drivers take less than this to hand a command over, unless they must place its buffers first.
constexpr Nanos longest_plain_launch = 20 * microsecond;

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

Rewrite with_fate(const ProfiledRun& run, const Calls& calls, Fate fate, Edit timing) {
  Rewrite change{std::move(timing)};
  for (const Call* call : calls) change.set(run.analysis.timing.calls, *call, fate);
  return change;
}

Edit without_calls(const ProfiledRun& run, const Calls& calls) {
  const Profile& analysis = run.analysis;
  CallSet dropped(analysis.timing.calls);
  CallSet bindings(analysis.timing.calls);
  for (const Call* call : calls) {
    dropped.add(*call);
    if (!is_python(analysis.sites, analysis.sites.of(*call))) continue;
    bindings.add(*call);
    for (const Call& earlier : std::span(analysis.timing.calls.all().data(), call) | std::views::reverse) {
      if (earlier.stack != StackId{}) break;
      if (earlier.thread == call->thread) bindings.add(earlier);
    }
  }
  const auto drop_binding = [](Step& step) {
    if (step.running < longest_binding_time) step.running = 0;
    step.call = 0;
  };
  return both(for_calls(dropped, &Step::drop), for_calls(bindings, drop_binding));
}

Rewrite running_ahead(const ProfiledRun& run, Interval place) {
  const CallIndex& calls = run.analysis.timing.calls;
  Rewrite change{[place](Step& step) {
    if (place.contains(step.record->end)) step.stop_waiting();
  }};
  for (const Call& call : calls.all()) {
    const Command* command = calls.command_of(call);
    const bool waits =
        command != nullptr ? command->is_blocking : is_wait(run.recording.function(call), call);
    if (waits && place.contains(call.end)) change.set(calls, call, Fate::unblocked);
  }
  return change;
}

Rewrite copying(const ProfiledRun& run, const Calls& uploads, Fate fate) {
  const CallSet copied(run.analysis.timing.calls, uploads);
  // A device's own memory is at least ten times as fast as its bus. The host's is what an upload there uses
  // too.
  const Nanos times_faster =
      std::ranges::any_of(run.recording.devices, &DeviceInfo::shares_host_memory) ? 1 : 10;
  return with_fate(run, uploads, fate, for_calls(copied, [times_faster](Step& step) {
                     step.stop_waiting();
                     step.run /= times_faster;
                     step.command != nullptr ? step.limit_overhead(longest_plain_launch)
                                             : void(step.call /= times_faster);
                   }));
}

std::optional<Proposal> host_step_on_device(const ProfiledRun& run, const std::vector<SiteId>& lines,
                                            bool must_change) {
  constexpr std::size_t least_steps = 5;
  const Profile& analysis = run.analysis;
  const std::span<const Call> calls = analysis.timing.calls.all();
  Calls transfers;
  CallSet steps(analysis.timing.calls);
  std::size_t last_upload = 0;
  for (const Payload& upload : analysis.data.payloads) {
    const bool is_changed = !analysis.data.is_round_trip(upload);
    if (must_change && !is_changed) continue;
    if (upload.download == no_index || upload.is_out_of_reach) continue;
    const std::array pair{&calls[upload.download], &calls[upload.call]};
    const auto is_blamed = [&](const Call* call) {
      return std::ranges::count(lines, analysis.sites.of(*call)) > 0;
    };
    if (!lines.empty() && std::ranges::none_of(pair, is_blamed)) continue;
    transfers.insert(transfers.end(), pair.begin(), pair.end());
    // The work can come before other calls too, such as those that set arguments.
    const std::size_t first =
        std::max<std::size_t>(std::exchange(last_upload, upload.call), upload.download) + 1;
    for (std::size_t index = upload.call; is_changed && index >= first; --index) {
      if (calls[index].thread != pair[1]->thread) continue;
      const Command* command = analysis.timing.calls.command_of(calls[index]);
      if (command != nullptr && command->kind == CommandKind::kernel) break;
      steps.add(calls[index]);
    }
  }
  if (transfers.size() < 2 * least_steps) return std::nullopt;
  return Proposal{
      Remedy::step_on_device,
      {both(without_calls(run, transfers), for_calls(steps, [](Step& step) { step.running = 0; }))}};
}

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
