#include "core/analysis/program/device_clocks.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace cltare {
namespace {

struct QueueStamps {
  std::optional<StampCheck> check;
  std::vector<Witnessed> good;
  std::vector<CommandId> ids;
};

struct Tally {
  std::size_t checked = 0;
  std::size_t faults = 0;
  std::string first_fault;
};

/// Drivers that time their work well often leave these without stamps.
bool may_lack_stamps(CommandKind kind) {
  return kind == CommandKind::marker || kind == CommandKind::barrier || kind == CommandKind::map ||
         kind == CommandKind::unmap;
}

using Ended = std::vector<std::tuple<const Call*, CommandKind, Witnessed>>;

/// The commands that ended well on a known device, in the order of their calls.
Ended ended_commands(const Trace& trace, const std::vector<Call>& calls) {
  std::unordered_map<CommandId, const Completion*> completions(trace.completions.size());
  for (const Completion& one : trace.completions) {
    if (one.status == 0) completions.emplace(one.command, &one);
  }
  std::unordered_map<CommandId, CommandKind> kinds(trace.commands.size());
  for (const Command& command : trace.commands) kinds.emplace(command.id, command.kind);
  std::vector<Nanos> signals;
  for (const Call& call : calls) {
    if (call.command != CommandId{} && trace.name(call.name) == "clSetUserEventStatus")
      signals.push_back(call.begin);
  }

  Ended ended;
  for (const Call& call : calls) {
    if (call.command == CommandId{} || trace.device_of(call.queue) == no_device) continue;
    const auto completion = completions.extract(call.command);
    if (!completion) continue;
    const CommandKind kind = kinds[call.command];
    Witnessed seen{completion.mapped()->stamps, call.span(), std::max(completion.mapped()->seen, call.end),
                   kind == CommandKind::kernel};
    // NVIDIA's driver stamps QUEUED only once no user event holds the command back.
    const auto signal = std::ranges::lower_bound(signals, call.begin);
    if (signal != signals.end() && *signal < seen.done_by) seen.enqueue.end = seen.done_by;
    ended.emplace_back(&call, kind, seen);
  }
  return ended;
}

void judge_timer(const Tally& tally, DeviceLog& log) {
  // A rare fault in a long run costs only that command its stamps.
  const bool is_trusted = 100 * tally.faults <= tally.checked;
  log.timer = is_trusted && tally.checked > 0 ? Timer::device : Timer::none;
  if (!is_trusted) log.timer_fault = tally.first_fault;
}

}  // namespace

PlacedStamps place_stamps(const Trace& trace, const std::vector<Call>& calls, std::vector<DeviceLog>& logs) {
  std::map<QueueId, QueueStamps> queues;
  std::vector<Tally> tallies(logs.size());
  for (const auto& [call, kind, seen] : ended_commands(trace, calls)) {
    const DeviceIndex device = trace.device_of(call->queue);
    QueueStamps& queue = queues[call->queue];
    if (!queue.check) queue.check.emplace(trace.plan().shares[device].device.timer_resolution_ns);
    const auto fault = queue.check->fault(seen);
    if (fault && may_lack_stamps(kind)) continue;
    ++tallies[device].checked;
    if (fault && tallies[device].faults++ == 0) tallies[device].first_fault = *fault;
    if (fault) continue;
    queue.good.push_back(seen);
    queue.ids.push_back(call->command);
  }
  for (std::size_t device = 0; device < logs.size(); ++device) judge_timer(tallies[device], logs[device]);

  PlacedStamps placed(trace.completions.size());
  for (const auto& [id, queue] : queues) {
    if (logs[trace.device_of(id)].timer == Timer::none) continue;
    const std::vector<HostStamps> stamps = map_to_host_clock(queue.good);
    for (std::size_t index = 0; index < stamps.size(); ++index)
      placed.emplace(queue.ids[index], stamps[index]);
  }
  return placed;
}

}  // namespace cltare
