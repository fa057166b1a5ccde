#include "core/analysis/graph/command_graph.h"

#include <unordered_map>

#include "core/analysis/graph/launch_stalls.h"
#include "core/model/large_vector.h"

namespace cltare {
namespace {

/// A shorter time without a flush is only the program getting to its next call.
constexpr Nanos shortest_unflushed = millisecond;

struct QueueState {
  Nanos all_end = 0;                     ///< When all that it holds has ended.
  Nanos barrier_end = 0;                 ///< What a command out of order must still wait for.
  Nanos known_end = 0;                   ///< The latest end among its commands that have times.
  std::vector<std::uint32_t> unflushed;  ///< Indexes among its device's commands.
};

/// Works out when each command could have started. `flushed` has the time at which each was flushed.
void find_ready_times(DeviceTiming& device, const std::vector<Nanos>& flushed) {
  Nanos busy_until = 0;
  for (const std::uint32_t index : order_of_starts(device.commands)) {
    PlacedCommand command = device.commands[index];
    const HostTimes& at = command.at;
    const Nanos flush = flushed[index];
    const Nanos handed_over = std::max(at.queued, std::min(at.submit, flush));
    // So far, `free_from` has only the end of what it awaits.
    const Nanos free_from = std::min(std::max(command.free_from, busy_until), at.start);
    const Interval unflushed{std::max(free_from, command.enqueue.end), flush};
    if (at.submit >= flush && unflushed.length() >= shortest_unflushed) device.unflushed.push_back(unflushed);
    command.ready = std::min(std::max(free_from, handed_over), at.start);
    // The driver can't have been compiling it before it was handed over.
    command.free_from = handed_over > command.enqueue.end ? command.ready : free_from;
    device.commands.set(index, command);
    busy_until = std::max(busy_until, at.end);
  }
}

/// Drivers stamp only the end of a command buffer, so it is taken to have run from when it could.
void infer_start(PlacedCommand& buffer, Nanos awaited_end) {
  const Nanos could_start = std::max({awaited_end, buffer.enqueue.end, buffer.at.queued});
  if (buffer.at.start - could_start <= 10 * buffer.running().length()) return;
  buffer.at.start = could_start;
  buffer.at.submit = buffer.at.queued;
  buffer.is_start_inferred = true;
}

class GraphMaker {
 public:
  GraphMaker(const Recording& recording, Timing timing)
      : recording_(recording),
        timing_(std::move(timing)),
        dependencies_(recording.dependencies),
        queues_(recording.queues.size() + 1) {
    for (const DeviceTiming& device : timing_.devices)
      flushed_.emplace_back(device.commands.size(), latest_time);
    if (!std::ranges::is_sorted(dependencies_, {}, &Dependency::waiter))
      std::ranges::sort(dependencies_, {}, &Dependency::waiter);
    for (const Call& call : timing_.signals) signals_[call.command] = call.begin;
    for (const Gap& gap : recording.gaps()) {
      if (gap.hides_commands()) unseen_from_ = std::min(unseen_from_, gap.since);
    }
    // Commands from before the recording may still be in the queues.
    if (recording.program() != nullptr && recording.program()->records_after > 0) {
      for (QueueState& queue : queues_) queue.all_end = unknown_end;
    }
    make_room(awaited_, 2 * recording.commands.size());
  }

  CommandGraph make() && {
    for (const Call& call : timing_.calls.all()) add(call);
    for (std::size_t device = 0; device < flushed_.size(); ++device)
      find_ready_times(timing_.devices[device], flushed_[device]);
    return {std::move(timing_), std::move(awaited_)};
  }

 private:
  /// Queues that the recording lacks share one state, and have no commands with times.
  QueueState& state_of(QueueId id) { return queues_[recording_.queue_slot(id)]; }

  void add(const Call& call) {
    const FunctionInfo& function = recording_.function(call);
    if (const Command* command = timing_.calls.command_of(call)) {
      push(awaited_, call.result == 0 ? enqueue(call, *command) : Awaited{});
    } else if (function.role == FunctionRole::wait) {
      push(awaited_,
           call.command == CommandId{} ? Awaited{unknown_end} : awaited_by(call.command, call.begin));
    } else if (is_wait(function, call)) {
      flush(call.queue, call.begin);
      push(awaited_, {call.end >= unseen_from_ ? unknown_end : state_of(call.queue).all_end});
      note_empty(call.queue);
    } else if (function.flushes()) {
      flush(call.queue, call.begin);
    } else if (function.role == FunctionRole::enqueue && call.result == 0) {
      state_of(call.queue).all_end = unknown_end;  // The recording ends before its command's record.
    }
  }

  [[nodiscard]] std::span<const Dependency> dependencies_of(CommandId waiter) const {
    return std::ranges::equal_range(dependencies_, waiter, {}, &Dependency::waiter);
  }

  /// Of the waiter's list of events. With `flushes_at`, their queues are flushed at that time.
  Awaited awaited_by(CommandId waiter, std::optional<Nanos> flushes_at) {
    Awaited all;
    for (const Dependency& one : dependencies_of(waiter)) {
      Nanos end = unknown_end;
      if (const auto signal = signals_.find(one.awaited); signal != signals_.end()) {
        end = signal->second;
        all.last_signal = std::max(all.last_signal, end);
      }
      if (const Command* command = timing_.calls.command(one.awaited)) {
        if (const std::uint32_t index = timing_.placed_index(*command); index != no_index)
          end = timing_.devices[recording_.device_of(command->queue)].commands[index].at.end;
        if (flushes_at) flush(command->queue, *flushes_at);
      }
      all.end = std::max(all.end, end);
    }
    return all;
  }

  Awaited enqueue(const Call& call, const Command& command) {
    const DeviceIndex device = recording_.device_of(call.queue);
    QueueState& queue = state_of(call.queue);
    const bool is_fence = command.kind == CommandKind::marker || command.kind == CommandKind::barrier;
    const bool is_in_order = device == no_device || !recording_.queue(call.queue)->is_out_of_order;
    const bool follows_all = is_in_order || (is_fence && dependencies_of(command.id).empty());
    Awaited awaited = awaited_by(command.id, std::nullopt);
    awaited.end = std::max(awaited.end, follows_all ? queue.all_end : queue.barrier_end);
    if (call.end >= unseen_from_) awaited.end = unknown_end;

    // A marker or a barrier is no work of its own, so even without times it ends with what it awaits.
    Nanos end = is_fence ? awaited.end : unknown_end;
    if (const std::uint32_t index = timing_.placed_index(command); index != no_index) {
      PlacedCommand placed = timing_.devices[device].commands[index];
      end = placed.at.end;
      if (recording_.function(call).id == ApiFunction::clEnqueueCommandBufferKHR)
        infer_start(placed, awaited.end);
      placed.free_from = std::min(std::max(awaited.end, call.begin), placed.at.start);
      timing_.devices[device].commands.set(index, placed);
      queue.unflushed.push_back(index);
      queue.known_end = std::max(queue.known_end, end);
    }
    queue.all_end = is_in_order ? end : std::max(queue.all_end, end);
    if (command.kind == CommandKind::barrier) queue.barrier_end = end;
    if (command.is_blocking) flush(call.queue, call.begin);
    if (command.is_blocking && is_in_order) note_empty(call.queue);
    return awaited;
  }

  void flush(QueueId id, Nanos time) {
    std::vector<std::uint32_t>& unflushed = state_of(id).unflushed;
    for (const std::uint32_t index : unflushed) flushed_[recording_.device_of(id)][index] = time;
    unflushed.clear();
  }

  /// The queue has run empty, so no later wait is for its commands without times.
  void note_empty(QueueId id) {
    QueueState& queue = state_of(id);
    queue.all_end = queue.known_end;
    queue.barrier_end = 0;
  }

  const Recording& recording_;
  Timing timing_;
  std::vector<Awaited> awaited_;
  std::vector<Dependency> dependencies_;          ///< Sorted by their waiters.
  std::unordered_map<CommandId, Nanos> signals_;  ///< When each user event was set.
  std::vector<QueueState> queues_;
  Nanos unseen_from_ = INT64_MAX;  ///< From then on, any queue may hold commands that were not recorded.
  std::vector<std::vector<Nanos>> flushed_;  ///< By device, and then by index.
};

}  // namespace

CommandGraph make_command_graph(const Recording& recording, Timing timing) {
  CommandGraph graph = GraphMaker(recording, std::move(timing)).make();
  for (std::size_t device = 0; device < recording.devices.size(); ++device) {
    if (recording.devices[device].type != DeviceType::host)
      infer_launch_stalls(recording.devices[device], graph.timing.devices[device]);
  }
  return graph;
}

}  // namespace cltare
