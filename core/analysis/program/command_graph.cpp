#include "core/analysis/program/command_graph.h"

#include <algorithm>
#include <map>

#include "core/analysis/launch_compile.h"
#include "core/analysis/program/device_clocks.h"

namespace cltare {
namespace {

WorkEnd later_of(WorkEnd a, WorkEnd b) {
  return a && b ? WorkEnd(std::max(*a, *b)) : std::nullopt;
}

struct QueueState {
  WorkEnd all_end = 0;
  WorkEnd barrier_end = 0;  ///< What a command out of order must still wait for.
  Nanos known_end = 0;
  std::vector<std::uint32_t> unflushed;  ///< In its device's log.
};

/// The end of a list of events, and the part of that which was the program's own doing.
struct Awaited {
  WorkEnd end = 0;
  Nanos gate = 0;
  bool is_listed = false;
};

/// Walks the calls in order, keeping track of what is in each queue.
class GraphMaker {
 public:
  GraphMaker(const Trace& trace, const std::vector<Call>& calls)
      : trace_(trace), graph_{std::vector<DeviceLog>(trace.plan().shares.size())} {
    stamps_ = place_stamps(trace, calls, graph_.logs);
    flushed_.resize(graph_.logs.size());
    for (std::uint32_t index = 0; index < trace.commands.size(); ++index)
      commands_.emplace(trace.commands[index].id, index);
    commands_.erase(CommandId{});
    for (const Dependency& one : trace.dependencies) awaited_.emplace(one.waiter, one.awaited);
    for (const Call& call : calls) {
      if (call.command != CommandId{} && trace.name(call.name) == "clSetUserEventStatus")
        signals_[call.command] = call.begin;
    }
    graph_.links.reserve(calls.size());
    for (const Call& call : calls) graph_.links.push_back(link_of(call));
    for (std::size_t device = 0; device < graph_.logs.size(); ++device)
      settle(graph_.logs[device], flushed_[device]);
  }

  CommandGraph graph() && { return std::move(graph_); }

 private:
  CallLink link_of(const Call& call) {
    if (call.queue == QueueId{} && call.command == CommandId{})
      return {.waits = trace_.name(call.name) == "clWaitForEvents"};
    if (const auto command = commands_.find(call.command); command != commands_.end()) {
      return call.result == 0 ? enqueue(call, command->second) : CallLink{command->second};
    }
    const std::string_view name = trace_.name(call.name);
    if (name == "clWaitForEvents")
      return {.waits = true, .awaited_end = awaited_by(call.command, call.begin).end};
    if (name != "clFinish" && name != "clFlush" && name != "clReleaseCommandQueue") return {};
    flush(call.queue, call.begin);
    if (name != "clFinish") return {};
    const CallLink link{.waits = true, .awaited_end = queues_[call.queue].all_end};
    forget_unstamped(call.queue);
    return link;
  }

  /// With `flushes_at`, their queues are flushed then.
  Awaited awaited_by(CommandId waiter, std::optional<Nanos> flushes_at) {
    Awaited all;
    for (auto [one, last] = awaited_.equal_range(waiter); one != last; ++one) {
      const auto signal = signals_.find(one->second);
      const auto stamps = stamps_.find(one->second);
      WorkEnd end;
      if (signal != signals_.end()) end = signal->second;
      if (signal != signals_.end()) all.gate = std::max(all.gate, signal->second);
      if (stamps != stamps_.end()) end = stamps->second.end;
      all.end = later_of(all.end, end);
      all.is_listed = true;
      const auto command = commands_.find(one->second);
      if (flushes_at && command != commands_.end())
        flush(trace_.commands[command->second].queue, *flushes_at);
    }
    return all;
  }

  CallLink enqueue(const Call& call, std::uint32_t index) {
    const Command& command = trace_.commands[index];
    const DeviceIndex device = trace_.device_of(call.queue);
    QueueState& queue = queues_[call.queue];
    const Awaited listed = awaited_by(command.id, std::nullopt);
    const bool is_fence = command.kind == CommandKind::marker || command.kind == CommandKind::barrier;
    const bool is_in_order =
        device == no_device || !trace_.queues[static_cast<std::size_t>(call.queue) - 1].is_out_of_order;
    const bool follows_all = is_in_order || (is_fence && !listed.is_listed);
    CallLink link{index, no_index, command.is_blocking,
                  later_of(listed.end, follows_all ? queue.all_end : queue.barrier_end)};

    // A fence without stamps is no work of its own.
    WorkEnd end = is_fence ? link.awaited_end : std::nullopt;
    if (const auto stamps = stamps_.find(command.id); stamps != stamps_.end() && device != no_device) {
      const HostStamps& at = stamps->second;
      end = at.end;
      link.placed = static_cast<std::uint32_t>(graph_.logs[device].commands.size());
      graph_.logs[device].commands.push_back(
          {command, at, call.span(), std::min(link.awaited_end.value_or(at.start), at.start)});
      flushed_[device].push_back(latest_time);
      queue.unflushed.push_back(link.placed);
      queue.known_end = std::max(queue.known_end, at.end);
      if (listed.gate > call.begin) graph_.gated.push_back({device, {call.begin, listed.gate}});
    }
    queue.all_end = is_in_order ? end : later_of(queue.all_end, end);
    if (command.kind == CommandKind::barrier) queue.barrier_end = end;
    if (command.is_blocking) flush(call.queue, call.begin);
    if (command.is_blocking && is_in_order) forget_unstamped(call.queue);
    return link;
  }

  void flush(QueueId id, Nanos time) {
    std::vector<std::uint32_t>& unflushed = queues_[id].unflushed;
    for (const std::uint32_t index : unflushed) flushed_[trace_.device_of(id)][index] = time;
    unflushed.clear();
  }

  /// The queue has run empty, so no later wait is for those.
  void forget_unstamped(QueueId id) {
    QueueState& queue = queues_[id];
    queue.all_end = queue.known_end;
    queue.barrier_end = 0;
  }

  /// Works out when each command could have started.
  static void settle(DeviceLog& log, const std::vector<Nanos>& flushed) {
    std::vector<PlacedCommand*> by_start;
    by_start.reserve(log.commands.size());
    for (PlacedCommand& command : log.commands) by_start.push_back(&command);
    std::ranges::stable_sort(by_start, {}, [](const PlacedCommand* command) { return command->at.start; });
    Nanos busy_until = 0;
    for (PlacedCommand* command : by_start) {
      const HostStamps& at = command->at;
      const Nanos flush = flushed[command - log.commands.data()];
      const Nanos handed_over = std::max(at.queued, std::min(at.submit, flush));
      const Nanos free_from = std::min(std::max(command->previous_end, busy_until), at.start);
      if (at.submit >= flush) command->unflushed = {std::max(free_from, command->enqueue.end), flush};
      command->ready = std::min(std::max(free_from, handed_over), at.start);
      // Time before the driver had it is no compile.
      command->previous_end = handed_over > command->enqueue.end ? command->ready : free_from;
      busy_until = std::max(busy_until, at.end);
    }
    infer_launch_compiles(log);
  }

  const Trace& trace_;
  CommandGraph graph_;
  PlacedStamps stamps_;
  std::unordered_map<CommandId, std::uint32_t> commands_;
  std::unordered_multimap<CommandId, CommandId> awaited_;
  std::unordered_map<CommandId, Nanos> signals_;
  std::map<QueueId, QueueState> queues_;
  std::vector<std::vector<Nanos>> flushed_;  ///< For each command of each log.
};

}  // namespace

CommandGraph make_command_graph(const Trace& trace, const std::vector<Call>& calls) {
  return GraphMaker(trace, calls).graph();
}

}  // namespace cltare
