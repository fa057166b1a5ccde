#include "core/analysis/findings/remedies.h"

#include <map>
#include <ranges>

namespace cltare {
namespace {

/// A longer pause is more than a binding's handling of one call.
constexpr Nanos longest_binding_time = 50 * microsecond;

/// Fewer are no loop.
constexpr std::size_t least_steps = 5;

bool follows_download(const Payload& upload) {
  return upload.download != no_index && !upload.is_out_of_reach;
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
  const Profile& analysis = run.analysis;
  const std::span<const Call> calls = analysis.timing.calls.all();
  Calls transfers;
  CallSet steps(analysis.timing.calls);
  std::size_t last_upload = 0;
  for (const Payload& upload : analysis.data.payloads) {
    const bool is_changed = !analysis.data.is_round_trip(upload);
    if (must_change && !is_changed) continue;
    if (!follows_download(upload)) continue;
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

void put_host_steps_first(const ProfiledRun& run, std::vector<SiteId>& lines) {
  const std::span<const Call> calls = run.analysis.timing.calls.all();
  std::map<SiteId, std::size_t> steps_at;
  for (const Payload& upload : run.analysis.data.payloads | std::views::filter(follows_download)) {
    const SiteId down = run.analysis.sites.of(calls[upload.download]);
    const SiteId up = run.analysis.sites.of(calls[upload.call]);
    ++steps_at[down];
    if (up != down) ++steps_at[up];
  }
  std::ranges::stable_partition(lines, [&](SiteId line) { return steps_at[line] >= least_steps; });
}

}  // namespace cltare
