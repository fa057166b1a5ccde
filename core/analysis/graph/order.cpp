#include "core/analysis/graph/order.h"

#include <unordered_map>

#include "core/model/large_vector.h"

namespace cltare {
namespace {

/// A shorter time without a flush is only the program getting to its next call.
constexpr Nanos shortest_unflushed = millisecond;

constexpr Node untimed_work{.has_untimed_work = true};

Node node_at(Node::Kind kind, std::size_t index) {
  Node node{};
  node.index = index & Node::largest_index;
  node.kind = kind;
  return node;
}

/// Works out when each command could have started. `flushed` has the time at which each was flushed.
void find_ready_times(DeviceTiming& device, const std::vector<Nanos>& flushed) {
  Nanos busy_until = 0;
  device.commands.in_order_of_starts([&](std::uint32_t index) {
    PlacedCommand command = device.commands[index];
    const HostTimes& at = command.at;
    const Nanos flush = flushed[index];
    const Nanos handed_over = std::max(at.queued, std::min(at.submit, flush));
    // So far, `free_from` has only the end of what it awaits.
    const Nanos free_from = std::min(std::max(command.free_from, busy_until), at.start);
    const Interval unflushed{std::max(free_from, command.enqueue.end), flush};
    // A device's times can be placed too early, within the enqueue call. But a long call is no such doubt.
    const Nanos doubt = std::min(command.enqueue.length(), shortest_unflushed / 10);
    if (at.submit >= flush - doubt && unflushed.length() >= shortest_unflushed)
      device.unflushed.push_back(unflushed);
    command.ready = std::min(std::max(free_from, handed_over), at.start);
    // The driver can't have been compiling it before it was handed over.
    command.free_from = handed_over > command.enqueue.end ? command.ready : free_from;
    device.commands.set(index, command);
    busy_until = std::max(busy_until, at.end);
  });
}

/// Drivers stamp only the end of a command buffer, so it is taken to have run from when it could.
void infer_start(PlacedCommand& buffer, Nanos awaited_end) {
  const Nanos could_start = std::max({awaited_end, buffer.enqueue.end, buffer.at.queued});
  if (buffer.at.start - could_start <= 10 * buffer.running().length()) return;
  buffer.at.start = could_start;
  buffer.at.submit = buffer.at.queued;
  buffer.is_start_inferred = true;
}

class OrderMaker {
 public:
  OrderMaker(const Recording& recording, Timing& timing)
      : recording_(recording), timing_(timing), queues_(recording.queues.size() + 1) {
    for (const DeviceTiming& device : timing_.devices)
      flushed_.emplace_back(device.commands.size(), latest_time);
    order_.dependencies = recording.dependencies;
    if (!std::ranges::is_sorted(order_.dependencies, {}, &Dependency::waiter))
      std::ranges::sort(order_.dependencies, {}, &Dependency::waiter);
    for (std::uint32_t index = 0; const Call& call : timing_.signals)
      untimed_[call.command] = node_at(Node::Kind::signal, index++);
    for (const Gap& gap : recording.gaps()) {
      if (gap.hides_commands()) unseen_from_ = std::min(unseen_from_, gap.since);
    }
    // Commands from before the recording may still be in the queues.
    if (recording.program() != nullptr && recording.program()->records_after > 0) {
      for (QueueState& queue : queues_) queue.all = untimed_work;
    }
    make_room(order_.awaited, timing.calls.all().size());
  }

  Order make() && {
    for (const Call& call : timing_.calls.all()) order_.awaited.push_back(add(call));
    for (std::size_t device = 0; device < flushed_.size(); ++device)
      find_ready_times(timing_.devices[device], flushed_[device]);
    return std::move(order_);
  }

 private:
  struct QueueState {
    Node all{};
    Node barrier{};                        ///< What a command out of order must still wait for.
    std::vector<std::uint32_t> unflushed;  ///< Indexes among its device's commands.
  };

  /// Queues that the recording lacks share one state, and have no commands with times.
  QueueState& state_of(QueueId id) { return queues_[recording_.queue_slot(id)]; }

  Node add(const Call& call) {
    const FunctionInfo& function = recording_.function(call);
    if (const Command* command = timing_.calls.command_of(call))
      return call.result == 0 ? enqueue(call, *command) : Node{};
    if (function.role == FunctionRole::wait)
      return call.command == CommandId{} ? untimed_work : events_of(call.command, call.begin);
    const bool finishes = is_wait(function, call);
    if (finishes || function.flushes()) flush(call.queue, call.begin);
    if (finishes) {
      const Node all = joined(state_of(call.queue).all, call.end >= unseen_from_ ? untimed_work : Node{});
      note_empty(call.queue);
      return all;
    }
    // The recording ends before its command's record.
    if (function.role == FunctionRole::enqueue && call.result == 0)
      state_of(call.queue).all.has_untimed_work = true;
    return Node{};
  }

  Node joined(Node a, Node b) {
    Node both = a.kind == Node::Kind::none ? b : a;
    if (a.kind != Node::Kind::none && b.kind != Node::Kind::none &&
        (a.kind != b.kind || a.index != b.index)) {
      const Awaited first = order_.times_of(a, recording_, timing_);
      const Awaited other = order_.times_of(b, recording_, timing_);
      both = node_at(Node::Kind::join, order_.joins.size());
      push(order_.joins,
           {a, b, std::max(first.end, other.end), std::max(first.last_signal, other.last_signal)});
    }
    both.has_untimed_work = a.has_untimed_work || b.has_untimed_work;
    return both;
  }

  [[nodiscard]] Node node_of(const Command& timed) const {
    return node_at(Node::Kind::command, timing_.calls.position_of(timed));
  }

  /// With `flushes_at`, their queues are flushed at that time.
  Node events_of(CommandId waiter, std::optional<Nanos> flushes_at) {
    Node all{};
    for (const Dependency& one : order_.events_of(waiter)) {
      const Command* command = timing_.calls.command(one.awaited);
      if (command != nullptr && flushes_at) flush(command->queue, *flushes_at);
      if (command != nullptr && timing_.placed_index(*command) != no_index) {
        all = joined(all, node_of(*command));
      } else {
        const auto known = untimed_.find(one.awaited);
        all = joined(all, known != untimed_.end() ? known->second : untimed_work);
      }
    }
    return all;
  }

  Node enqueue(const Call& call, const Command& command) {
    const DeviceIndex device = recording_.device_of(call.queue);
    QueueState& queue = state_of(call.queue);
    const bool is_fence = command.kind == CommandKind::marker || command.kind == CommandKind::barrier;
    const bool is_in_order = device == no_device || !recording_.queue(call.queue)->is_out_of_order;
    const bool follows_all = is_in_order || (is_fence && order_.events_of(command.id).empty());
    Node awaited = joined(events_of(command.id, std::nullopt), follows_all ? queue.all : queue.barrier);
    if (call.end >= unseen_from_) awaited.has_untimed_work = true;

    // A marker or a barrier is no work of its own, so even without times it ends with what it awaits.
    Node own = joined(awaited, is_fence ? Node{} : untimed_work);
    if (const std::uint32_t index = timing_.placed_index(command); index != no_index) {
      PlacedCommand placed = timing_.devices[device].commands[index];
      const Nanos free_from = order_.times_of(awaited, recording_, timing_).known_end().value_or(INT64_MAX);
      if (recording_.function(call).id == ApiFunction::clEnqueueCommandBufferKHR)
        infer_start(placed, free_from);
      placed.free_from = std::min(std::max(free_from, call.begin), placed.at.start);
      timing_.devices[device].commands.set(index, placed);
      queue.unflushed.push_back(index);
      own = node_of(command);
    } else if (command.gives_event && own.kind != Node::Kind::none) {
      untimed_[command.id] = joined(own, untimed_work);
    }
    queue.all = is_in_order ? own : joined(queue.all, own);
    if (command.kind == CommandKind::barrier) queue.barrier = own;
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
    queue.all.has_untimed_work = queue.barrier.has_untimed_work = false;
  }

  const Recording& recording_;
  Timing& timing_;
  Order order_;
  /// User events, and for a command without times what it waited for.
  std::unordered_map<CommandId, Node> untimed_;
  std::vector<QueueState> queues_;
  Nanos unseen_from_ = INT64_MAX;  ///< From then on, any queue may hold commands that were not recorded.
  std::vector<std::vector<Nanos>> flushed_;  ///< By device, and then by index.
};

constexpr Nanos long_pause = millisecond;

struct Progress {
  const Call* latest = nullptr;
  /// Null for a driver's own thread, which only releases and asks, in callbacks.
  const Call* last = nullptr;
};

/// Whether the other thread's latest call can have ended the pause before `call`.
bool may_have_woken(const Recording& recording, const Progress& other, const Call& call, Interval pause) {
  const auto [latest, last] = other;
  if (last == nullptr || latest == nullptr || latest == &call || latest->end <= pause.begin ||
      latest->end > pause.end)
    return false;
  // Another process is waited for only as a whole, and is seldom the cause of a wake.
  const bool is_own = recording.process_of(*latest) == recording.process_of(call);
  const Nanos longest_delay = 2 * long_pause + pause.length() / (is_own ? 4 : 50);
  const bool is_first_call = pause.begin == 0;
  return (is_own || latest == last) && (is_first_call || call.begin - latest->end <= longest_delay);
}

/// Several sleeps could be a look at a flag after each.
bool needed_no_waking(const HostThread& thread, Interval pause) {
  Nanos on_its_own = 0;
  Nanos longest_sleep = 0;
  for (const auto& [span, sample, is_helpers] : thread.times_within(pause)) {
    if (sample->state == Sample::State::sleep) longest_sleep = std::max(longest_sleep, span.length());
    if (sample->state <= Sample::State::preempted && !is_helpers)
      on_its_own = bounded_sum(on_its_own, span.length());
  }
  return 2 * bounded_sum(on_its_own, longest_sleep) > pause.length();
}

std::vector<Wake> infer_wakes(const Recording& recording, const HostThreads& host,
                              std::span<const Call> calls) {
  constexpr std::size_t most_awaited = 64;
  if (recording.threads.size() < 2) return {};
  std::vector<Progress> threads(recording.threads.size() + 1);
  for (const Call& call : calls) {
    const Call*& last = threads[recording.thread_slot(call.thread)].last;
    if (last != nullptr || has_call_site(recording.function(call).id)) last = &call;
  }
  std::vector<Wake> wakes;
  for (const Call& call : calls) {
    const Call* before = std::exchange(threads[recording.thread_slot(call.thread)].latest, &call);
    const Interval pause{before != nullptr ? before->end : 0, call.begin};
    const bool has_run = recording.stacks_asked() == Program::Stacks::on && call.asleep_us != unknown_sleep &&
                         2 * Nanos{call.asleep_us} * microsecond < pause.length();
    if (before != nullptr && (pause.length() < long_pause || has_run ||
                              needed_no_waking(host.by_slot[recording.thread_slot(call.thread)], pause)))
      continue;
    const std::size_t earlier = wakes.size();
    for (const Progress& other : threads) {
      if (wakes.size() - earlier < most_awaited && may_have_woken(recording, other, call, pause))
        wakes.push_back({static_cast<std::uint32_t>(&call - calls.data()), other.latest->thread});
    }
  }
  return wakes;
}

}  // namespace

Awaited Order::times_of(Node node, const Recording& recording, const Timing& timing) const {
  Awaited times{.has_untimed_work = node.has_untimed_work};
  if (node.kind == Node::Kind::command) {
    const Command& command = recording.commands[node.index];
    times.end =
        timing.devices[recording.device_of(command.queue)].commands[timing.placed_index(command)].at.end;
  } else if (node.kind == Node::Kind::signal) {
    times.end = times.last_signal = timing.signals[node.index].begin;
  } else if (node.kind == Node::Kind::join) {
    times.end = joins[node.index].end;
    times.last_signal = joins[node.index].last_signal;
  }
  return times;
}

Order find_order(const Recording& recording, const HostThreads& host, Timing& timing) {
  Order order = OrderMaker(recording, timing).make();
  order.wakes = infer_wakes(recording, host, timing.calls.all());
  return order;
}

}  // namespace cltare
