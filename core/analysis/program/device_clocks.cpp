#include "core/analysis/program/device_clocks.h"

#include <algorithm>
#include <map>

#include "core/model/large_vector.h"

namespace cltare {
namespace {

struct QueueClock {
  StampCheck check;
  DeviceIndex device = 0;
  ClockFit fit;
  std::vector<std::uint32_t> fitted;  ///< In the device's log. They are placed once the fit can take no more.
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

class Placer {
 public:
  Placer(const Trace& trace, ProgramCalls& calls)
      : trace_(trace), calls_(calls), logs_(trace.plan().shares.size()), tallies_(logs_.size()) {
    for (DeviceLog& log : logs_) log.commands = PlacedCommands(trace.commands);
    if (logs_.size() == 1) logs_[0].commands.reserve(trace.commands.size());
    for (const Call& call : calls.all()) {
      if (call.command != CommandId{} && calls.role_of(call) == ProgramCalls::Role::signal)
        signals_.push_back(call.begin);
    }
  }

  std::vector<DeviceLog> place() && {
    for (const Call& call : calls_.all()) {
      if (call.command != CommandId{}) add(call);
    }
    for (auto& [id, queue] : queues_) end_fit(queue);
    for (std::size_t device = 0; device < logs_.size(); ++device)
      judge_timer(tallies_[device], logs_[device]);
    return std::move(logs_);
  }

 private:
  [[nodiscard]] Witnessed witness(const Command& command, Interval enqueue) const {
    Witnessed seen{command.stamps, enqueue, std::max(command.seen, enqueue.end),
                   command.kind == CommandKind::kernel};
    // NVIDIA's driver stamps QUEUED only once no user event holds the command back.
    const auto signal = std::ranges::lower_bound(signals_, enqueue.begin);
    if (signal != signals_.end() && *signal < seen.done_by) seen.enqueue.end = seen.done_by;
    return seen;
  }

  void add(const Call& call) {
    const CallLink link = calls_.link_of(call);
    const DeviceIndex device = trace_.device_of(call.queue);
    if (link.command == no_index || link.placed != no_index || call.result != 0 || device == no_device)
      return;
    const Command& command = trace_.commands[link.command];
    if (command.seen == 0 || command.status != 0) return;
    auto found = queues_.find(call.queue);
    if (found == queues_.end())
      found = queues_
                  .emplace(
                      call.queue,
                      QueueClock{StampCheck(trace_.plan().shares[device].device.timer_resolution_ns), device})
                  .first;
    QueueClock& queue = found->second;
    const Witnessed seen = witness(command, call.span());
    const auto fault = queue.check.fault(seen);
    if (fault && may_lack_stamps(command.kind)) return;
    Tally& tally = tallies_[device];
    ++tally.checked;
    if (fault && tally.faults++ == 0) tally.first_fault = *fault;
    if (fault) return;
    while (!queue.fit.take(seen)) end_fit(queue);
    const auto index = static_cast<std::uint32_t>(logs_[device].commands.size());
    // Its other times come later. Until then they are near the call, where they take the least room.
    const Nanos near = call.begin;
    logs_[device].commands.push_back({&command, {near, near, near, near}, call.span(), near, near});
    push(queue.fitted, index);
    calls_.set_placed(link.command, index);
  }

  void end_fit(QueueClock& queue) {
    for (const std::uint32_t index : queue.fitted) {
      PlacedCommand command = logs_[queue.device].commands[index];
      command.at = queue.fit.place(witness(*command.record, command.enqueue));
      logs_[queue.device].commands.set(index, command);
    }
    queue.fitted.clear();
    queue.fit = {};
  }

  void judge_timer(const Tally& tally, DeviceLog& log) {
    // A rare fault in a long run costs only that command its stamps.
    const bool is_trusted = 100 * tally.faults <= tally.checked;
    log.timer = is_trusted && tally.checked > 0 ? Timer::device : Timer::none;
    if (is_trusted) return;
    log.timer_fault = tally.first_fault;
    for (const PlacedCommand& command : log.commands)
      calls_.set_placed(command.record - trace_.commands.data(), no_index);
    log.commands = {};
  }

  const Trace& trace_;
  ProgramCalls& calls_;
  std::vector<DeviceLog> logs_;
  std::vector<Tally> tallies_;
  std::vector<Nanos> signals_;
  std::map<QueueId, QueueClock> queues_;
};

}  // namespace

std::vector<DeviceLog> place_commands(const Trace& trace, ProgramCalls& calls) {
  return Placer(trace, calls).place();
}

}  // namespace cltare
