#include "core/analysis/device_log.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "core/analysis/launch_compile.h"

namespace cltare {
namespace {

using CommandsById = std::unordered_map<CommandId, const Command*>;

struct Joined {
  std::vector<Witnessed> witnessed;
  std::vector<const Command*> records;
  std::vector<Nanos> flushed;  ///< When the call that waited for it began.
};

/// Pairs each command with the call that enqueued it and the call that waited for its queue.
Joined join_commands(const Trace& trace, const std::vector<Call>& calls, const CommandsById& commands,
                     bool runs_inside_call) {
  struct Enqueued {
    const Call* call;
    const Command* record;
    const Call* wait = nullptr;
  };
  std::vector<Enqueued> all;
  std::map<QueueId, std::vector<std::size_t>> unfinished;
  for (const Call& call : calls) {
    const auto found = commands.find(call.command);
    const bool enqueues = found != commands.end();
    if (enqueues) {
      unfinished[call.queue].push_back(all.size());
      all.push_back({&call, found->second});
    }
    if (enqueues ? runs_inside_call : is_wait(trace, call)) {
      for (const std::size_t index : unfinished[call.queue]) all[index].wait = &call;
      unfinished[call.queue].clear();
    }
  }
  Joined joined;
  for (const auto& [call, record, wait] : all) {
    if (wait == nullptr) continue;
    joined.witnessed.push_back(
        {record->stamps, call->span(), wait->end, record->kind == CommandKind::kernel});
    joined.records.push_back(record);
    joined.flushed.push_back(wait->begin);
  }
  return joined;
}

std::string first_fault(const std::vector<Witnessed>& commands, const DeviceInfo& device) {
  StampCheck check(device.timer_resolution_ns);
  for (const Witnessed& command : commands) {
    if (auto fault = check.fault(command)) return std::move(*fault);
  }
  return "";
}

std::vector<HostStamps> by_host_clock(const std::vector<Witnessed>& commands) {
  std::vector<HostStamps> stamps;
  stamps.reserve(commands.size());
  for (const Witnessed& command : commands) {
    stamps.push_back({command.enqueue.begin, command.enqueue.begin, command.enqueue.begin, command.done_by});
  }
  return stamps;
}

void place_commands(DeviceLog& log, const Trace& trace, const Share& share, const CommandsById& commands) {
  const bool is_host = share.device.type == DeviceType::host;
  const Joined joined = join_commands(trace, log.calls, commands, is_host);
  if (is_host || share.is_host_timed()) {
    log.timer = Timer::host;
    log.timer_fault = share.timer_fault;
  } else if (!joined.witnessed.empty()) {
    log.timer_fault = first_fault(joined.witnessed, share.device);
    log.timer = log.timer_fault.empty() ? Timer::device : Timer::none;
  }
  if (log.timer == Timer::none) return;

  const auto stamps =
      log.timer == Timer::host ? by_host_clock(joined.witnessed) : map_to_host_clock(joined.witnessed);
  log.commands = PlacedCommands(trace.commands);
  std::unordered_multimap<CommandId, CommandId> waiters;
  for (const Dependency& link : trace.dependencies) waiters.emplace(link.awaited, link.waiter);
  std::unordered_map<CommandId, Nanos> awaited_ends;
  std::map<QueueId, Nanos> queue_ends;
  for (std::size_t index = 0; index < stamps.size(); ++index) {
    const HostStamps& at = stamps[index];
    const Command& record = *joined.records[index];
    Nanos previous_end = queue_ends[record.queue];
    if (const auto awaited = awaited_ends.extract(record.id))
      previous_end = std::max(previous_end, awaited.mapped());
    const Nanos handed_over = std::max(at.queued, std::min(at.submit, joined.flushed[index]));
    log.commands.push_back({&record, at, joined.witnessed[index].enqueue, previous_end,
                            std::min(std::max(previous_end, handed_over), at.start)});
    queue_ends[record.queue] = std::max(previous_end, at.end);
    for (auto [link, last] = waiters.equal_range(record.id); link != last; ++link)
      awaited_ends[link->second] = std::max(awaited_ends[link->second], at.end);
  }
  if (!is_host) infer_launch_compiles(log);
}

}  // namespace

std::vector<DeviceLog> make_device_logs(const Trace& trace) {
  std::vector<DeviceLog> logs(trace.plan().shares.size());
  trace.for_each_call([&](Call call) {
    const DeviceIndex device = trace.device_of(call.thread);
    if (device == no_device) return;
    // One thread's calls follow each other. Holding a damaged file to that keeps every sum in range.
    std::vector<Call>& calls = logs[device].calls;
    if (!calls.empty()) call.begin = std::max(call.begin, calls.back().end);
    call.end = std::max(call.end, call.begin);
    calls.push_back(call);
  });
  CommandsById commands;
  commands.reserve(trace.commands.size());
  for (const Command& command : trace.commands) commands.emplace(command.id, &command);
  commands.erase(CommandId{});
  for (std::size_t device = 0; device < logs.size(); ++device) {
    const std::vector<Share>& shares = trace.plan().shares;
    logs[device].competes_for_cores = shares[device].uses_cores() && overbooks_cores(trace.plan());
    place_commands(logs[device], trace, shares[device], commands);
  }
  return logs;
}

Category category_of(CommandKind kind) {
  switch (kind) {
    case CommandKind::kernel: return Category::compute;
    case CommandKind::unmap:
    case CommandKind::write: return Category::upload;
    case CommandKind::map:
    case CommandKind::read: return Category::download;
    case CommandKind::copy:
    case CommandKind::fill: return Category::copy;
    case CommandKind::first_touch:
    case CommandKind::pin:
    case CommandKind::unpin: return Category::allocate;
    case CommandKind::marker:
    case CommandKind::barrier: return Category::launch;
    default: return Category::unexplained;
  }
}

bool is_wait(const Trace& trace, const Call& call) {
  return call.queue != QueueId{} && trace.name(call.name) == "clFinish";
}

}  // namespace cltare
