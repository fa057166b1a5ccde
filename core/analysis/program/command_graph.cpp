#include "core/analysis/program/command_graph.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "core/analysis/launch_compile.h"
#include "core/analysis/program/device_clocks.h"
#include "core/model/large_vector.h"

namespace cltare {
namespace {

struct QueueState {
  Nanos all_end = 0;
  Nanos barrier_end = 0;  ///< What a command out of order must still wait for.
  Nanos known_end = 0;
  std::vector<std::uint32_t> unflushed;  ///< In its device's log.
};

/// Walks the calls in order, keeping track of what is in each queue.
class GraphMaker {
 public:
  GraphMaker(const Trace& trace, ProgramCalls& calls)
      : trace_(trace),
        calls_(calls),
        graph_{place_commands(trace, calls)},
        dependencies_(trace.dependencies) {
    for (const DeviceLog& log : graph_.logs) flushed_.emplace_back(log.commands.size(), latest_time);
    if (!std::ranges::is_sorted(dependencies_, {}, &Dependency::waiter))
      std::ranges::sort(dependencies_, {}, &Dependency::waiter);
    for (const Call& call : dependencies_.empty() ? std::span<const Call>() : calls.all()) {
      if (call.command != CommandId{} && calls.role_of(call) == Role::signal)
        signals_[call.command] = call.begin;
    }
    make_room(graph_.awaited, 2 * trace.commands.size());
    for (const Call& call : calls.all()) add(call);
    for (std::size_t device = 0; device < graph_.logs.size(); ++device)
      settle(graph_.logs[device], flushed_[device]);
  }

  CommandGraph graph() && { return std::move(graph_); }

 private:
  using Role = ProgramCalls::Role;

  void add(const Call& call) {
    const CallLink link = calls_.link_of(call);
    const Role role = calls_.role_of(call);
    if (link.command != no_index) {
      push(graph_.awaited, call.result == 0 ? enqueue(call, link) : Awaited{});
    } else if (role == Role::wait_for_events) {
      push(graph_.awaited,
           call.command == CommandId{} ? Awaited{unknown_end} : awaited_by(call.command, call.begin));
    } else if (link.waits) {
      flush(call.queue, call.begin);
      push(graph_.awaited, {queues_[call.queue].all_end});
      forget_unstamped(call.queue);
    } else if (role == Role::flush) {
      flush(call.queue, call.begin);
    }
  }

  [[nodiscard]] std::span<const Dependency> dependencies_of(CommandId waiter) const {
    return std::ranges::equal_range(dependencies_, waiter, {}, &Dependency::waiter);
  }

  /// With `flushes_at`, their queues are flushed then.
  Awaited awaited_by(CommandId waiter, std::optional<Nanos> flushes_at) {
    Awaited all;
    for (const Dependency& one : dependencies_of(waiter)) {
      Nanos end = unknown_end;
      if (const auto signal = signals_.find(one.awaited); signal != signals_.end()) {
        end = signal->second;
        all.gate = std::max(all.gate, signal->second);
      }
      if (const CallLink link = calls_.link_of(one.awaited); link.command != no_index) {
        const QueueId queue = trace_.commands[link.command].queue;
        if (link.placed != no_index) end = graph_.logs[trace_.device_of(queue)].commands[link.placed].at.end;
        if (flushes_at) flush(queue, *flushes_at);
      }
      all.end = std::max(all.end, end);
    }
    return all;
  }

  Awaited enqueue(const Call& call, const CallLink& link) {
    const Command& command = trace_.commands[link.command];
    const DeviceIndex device = trace_.device_of(call.queue);
    QueueState& queue = queues_[call.queue];
    const bool is_fence = command.kind == CommandKind::marker || command.kind == CommandKind::barrier;
    const bool is_in_order =
        device == no_device || !trace_.queues[static_cast<std::size_t>(call.queue) - 1].is_out_of_order;
    const bool follows_all = is_in_order || (is_fence && dependencies_of(command.id).empty());
    Awaited awaited = awaited_by(command.id, std::nullopt);
    awaited.end = std::max(awaited.end, follows_all ? queue.all_end : queue.barrier_end);
    // A fence without stamps is no work of its own.
    Nanos end = is_fence ? awaited.end : unknown_end;
    if (link.placed != no_index) {
      PlacedCommand placed = graph_.logs[device].commands[link.placed];
      end = placed.at.end;
      placed.previous_end = std::min(std::max(awaited.end, call.begin), placed.at.start);
      graph_.logs[device].commands.set(link.placed, placed);
      queue.unflushed.push_back(link.placed);
      queue.known_end = std::max(queue.known_end, placed.at.end);
    }
    queue.all_end = is_in_order ? end : std::max(queue.all_end, end);
    if (command.kind == CommandKind::barrier) queue.barrier_end = end;
    if (command.is_blocking) flush(call.queue, call.begin);
    if (command.is_blocking && is_in_order) forget_unstamped(call.queue);
    return awaited;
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
    Nanos busy_until = 0;
    for (const std::uint32_t index : order_of_starts(log.commands)) {
      PlacedCommand command = log.commands[index];
      const HostStamps& at = command.at;
      const Nanos flush = flushed[index];
      const Nanos handed_over = std::max(at.queued, std::min(at.submit, flush));
      const Nanos free_from = std::min(std::max(command.previous_end, busy_until), at.start);
      const Interval unflushed{std::max(free_from, command.enqueue.end), flush};
      if (at.submit >= flush && unflushed.length() >= millisecond) log.unflushed.push_back(unflushed);
      command.ready = std::min(std::max(free_from, handed_over), at.start);
      // Time before the driver had it is no compile.
      command.previous_end = handed_over > command.enqueue.end ? command.ready : free_from;
      log.commands.set(index, command);
      busy_until = std::max(busy_until, at.end);
    }
  }

  const Trace& trace_;
  const ProgramCalls& calls_;
  CommandGraph graph_;
  std::vector<Dependency> dependencies_;  ///< By their waiters.
  std::unordered_map<CommandId, Nanos> signals_;
  std::map<QueueId, QueueState> queues_;
  std::vector<std::vector<Nanos>> flushed_;  ///< For each command of each log.
};

}  // namespace

CommandGraph make_command_graph(const Trace& trace, ProgramCalls& calls) {
  CommandGraph graph = GraphMaker(trace, calls).graph();
  std::ranges::for_each(graph.logs, infer_launch_compiles);
  return graph;
}

}  // namespace cltare
