#include "core/analysis/replay/replay.h"

#include <bit>

namespace cltare {
namespace {

/// A call that isn't meant to block, and takes longer than this, may have.
constexpr Nanos long_call = 200 * microsecond;

/// A moment of the recording, and when it comes in the replay.
struct Moment {
  Nanos recorded = 0;
  Nanos replayed = 0;

  void extend_to(const Moment& other) {
    recorded = std::max(recorded, other.recorded);
    replayed = std::max(replayed, other.replayed);
  }
  /// For a time that keeps its distance from this one.
  [[nodiscard]] Nanos replayed_at(Nanos time) const { return replayed + (time - recorded); }
};

/// A damaged file's durations can add up to anything.
Nanos in_range(Nanos time) {
  return std::clamp<Nanos>(time, 0, 2 * latest_time);
}

/// When a user event is set.
struct Signal {
  std::optional<Nanos> replayed;  ///< Only expected, until its call is replayed.
  Nanos shift = 0;                ///< Of its distance from its first waiter, as the pass before found it.
};
using Signals = std::vector<Signal>;

class Replay {
 public:
  Replay(const Recording& recording, const Graph& graph, const Prices& prices, Interval life,
         std::vector<Edit> edits, Signals& signals)
      : recording_(recording),
        timing_(graph.timing),
        order_(graph.order),
        prices_(prices),
        life_(life),
        edits_(std::move(edits)),
        threads_(recording.threads.size() + 1),
        queue_ends_(recording.queues.size() + 1),
        devices_(timing_.devices.size()),
        wakes_(order_.wakes),
        signals_(signals) {
    for (std::size_t device = 0; device < devices_.size(); ++device)
      devices_[device].ends.reserve(timing_.devices[device].commands.size());
    for (Signal& signal : signals_) signal.replayed.reset();
  }

  Nanos run() && {
    for (const Call& call : timing_.calls.all()) {
      if (call.begin > life_.end) break;
      call.end >= life_.begin ? add(call, timing_.calls.position_of(call)) : pass_over(call);
    }
    Moment last{life_.begin, life_.begin};
    for (const ThreadState& thread : threads_) last.extend_to(thread.is_programs ? thread.end : Moment{});
    // The program may have lost the wait for these.
    for (const Moment& end : queue_ends_) {
      if (end.recorded <= last.recorded) last.extend_to(end);
    }
    return Interval{life_.begin, last.replayed_at(life_.end)}.length();
  }

 private:
  struct ThreadState {
    Moment end;   ///< Of its last call. Zero before its first.
    Moment beat;  ///< Its last step that keeps a pace.
    std::optional<Moment> polls_since;
    Nanos running = 0;  ///< Its own code, since its last command.
    /// A driver's own threads only release and ask, in callbacks. Nothing waits for their pace.
    bool is_programs = false;
  };
  struct DeviceState {
    std::vector<Nanos> ends;  ///< In the replay, of its commands so far.
    Moment last_kernel;
    Nanos latency = 0;  ///< Of the latest command that found it free.
  };

  /// What lies before the region stays as it was.
  void pass_over(const Call& call) {
    if (const auto command = timing_.placed_command_of(recording_, call))
      note_end(call, *command, command->at.end);
    if (recording_.function(call).role == FunctionRole::signal) ++next_signal_;
  }

  void add(const Call& call, std::size_t position) {
    ThreadState& thread = threads_[recording_.thread_slot(call.thread)];
    const FunctionInfo& function = recording_.function(call);
    thread.is_programs =
        thread.is_programs || has_call_site(function.id) || recording_.device_of(call.thread) != no_device;
    const bool polls = function.id == ApiFunction::clGetEventInfo;
    if (thread.polls_since && !polls) end_polling(thread);
    const Polling* polling = polls ? recording_.polling(call) : nullptr;
    const Nanos end = polling != nullptr ? std::max(polling->end, call.end) : call.end;

    Step step{&call, position};
    step.call = end - call.begin;
    const Moment before = describe_pause(thread, polling != nullptr, step);
    const std::optional<PlacedCommand> command =
        function.role == FunctionRole::enqueue ? timing_.placed_command_of(recording_, call) : std::nullopt;
    const Moment awaited =
        command ? describe_command(*command, before, step) : describe_wait(function, before, step);
    const std::optional<Moment> blocker = step.waits ? std::nullopt : describe_hidden_wait(function, step);
    for (Edit& edit : edits_) edit(step);

    const Nanos begin = in_range(begin_of(step, thread, before));
    if (step.keeps_pace) thread.beat = {call.begin, begin};
    if (polls && !thread.polls_since) thread.polls_since = Moment{call.begin, begin};
    if (function.role == FunctionRole::signal && next_signal_ < signals_.size() &&
        timing_.signals[next_signal_].begin == call.begin) {
      Signal& signal = signals_[next_signal_++];
      signal = {begin, signal.shift + begin - signal.replayed.value_or(begin)};
    }
    thread.running = in_range(thread.running + step.running);
    if (command) meet_busy_device(step, {call.begin, begin}, awaited, std::exchange(thread.running, 0));
    const Nanos work_end = command ? place(step, begin, awaited) : awaited.replayed;
    const Nanos free_from = begin + step.call;
    const Nanos waited_until =
        step.waits ? std::max(free_from, blocker ? blocker->replayed : work_end) + step.lag : free_from;
    thread.end = {end, in_range(std::max(begin, waited_until))};
  }

  static Nanos begin_of(const Step& step, const ThreadState& thread, const Moment& before) {
    const Nanos awake =
        step.keeps_pace && thread.beat.recorded > 0
            ? std::max(before.replayed + step.running, thread.beat.replayed_at(step.record->begin))
            : before.replayed + step.running + step.asleep;
    return std::max(awake, thread.end.replayed + std::min<Nanos>(step.running, 0));
  }

  /// Gives the moment from which the thread's own time counts.
  Moment describe_pause(const ThreadState& thread, bool is_folded, Step& step) {
    const Call& call = *step.record;
    Moment before = thread.end.recorded > 0 ? thread.end : Moment{life_.begin, life_.begin};
    const Nanos asleep = recording_.stacks_asked() == Program::Stacks::on ? known_sleep(call) : 0;
    Moment others;
    for (; !wakes_.empty() && wakes_.front().call <= step.position; wakes_ = wakes_.subspan(1)) {
      const Moment& other = threads_[recording_.thread_slot(wakes_.front().by)].end;
      if (wakes_.front().call == step.position && other.recorded <= call.begin) others.extend_to(other);
    }
    if (others.recorded > before.recorded) before = others;
    step.asleep = std::min(asleep, Interval{before.recorded, call.begin}.length());
    step.running = call.begin - before.recorded - step.asleep;
    // A run of polls tells of the sleep within it.
    const Nanos asleep_within = is_folded ? std::min(asleep - step.asleep, step.call) : 0;
    step.asleep += asleep_within;
    step.call -= asleep_within;
    return before;
  }

  /// `now` is a moment just before the call that waits for it.
  Moment end_of(Node node, const Moment& now) {
    while (node.kind == Node::Kind::join && joins_.size() <= node.index) {
      const Join& join = order_.joins[joins_.size()];
      Moment both = known_end_of(join.first, now);
      both.extend_to(known_end_of(join.second, now));
      joins_.push_back(both.replayed);
    }
    return known_end_of(node, now);
  }

  Moment known_end_of(Node node, const Moment& now) {
    if (node.kind == Node::Kind::none) return {};
    if (node.kind == Node::Kind::join) return {order_.joins[node.index].end, joins_[node.index]};
    if (node.kind == Node::Kind::command) {
      const Command& command = recording_.commands[node.index];
      return end_of(recording_.device_of(command.queue), timing_.placed_index(command));
    }
    const Nanos time = timing_.signals[node.index].begin;
    auto& [replayed, shift] = signals_[node.index];
    if (!replayed) replayed = in_range(now.replayed_at(time) + shift);
    return {time, *replayed};
  }

  /// Zero for a command with no times, or one that is yet to come.
  [[nodiscard]] Moment end_of(DeviceIndex device, std::uint32_t index) const {
    if (index == no_index || index >= devices_[device].ends.size()) return {};
    return {timing_.devices[device].commands[index].at.end, devices_[device].ends[index]};
  }

  /// Gives what it waits for.
  Moment describe_wait(const FunctionInfo& function, const Moment& before, Step& step) {
    const Call& call = *step.record;
    const Command* untimed =
        function.role == FunctionRole::enqueue ? timing_.calls.command_of(call) : nullptr;
    if (untimed != nullptr ? !untimed->is_blocking : !is_wait(function, call)) return {};
    const Moment awaited = end_of(order_.awaited[step.position], before);
    step.waits = true;
    step.call = 0;
    step.lag = call.end - std::max(awaited.recorded, call.begin);
    return awaited;
  }

  /// Gives what must end before it.
  Moment describe_command(const PlacedCommand& command, const Moment& before, Step& step) {
    const Call& call = *step.record;
    const Command& record = *command.record;
    const DeviceIndex index = recording_.device_of(call.queue);
    DeviceState& device = devices_[index];
    const CommandPrice& price = prices_[index].of(record.kind);
    Moment awaited = end_of(order_.awaited[step.position], before);
    if (record.kind == CommandKind::kernel && device.last_kernel.recorded <= command.at.start)
      awaited.extend_to(device.last_kernel);

    step.command = &command;
    step.run = command.running().length();
    // Some drivers run a kernel inside its call, and all stage pageable memory there.
    step.waits = record.is_blocking ||
                 (step.call >= long_call && command.at.start < call.end && !command.stalled_in_call);
    if (step.waits) {
      step.call = std::min(prices_[index].of(CommandKind::kernel).call, command.at.start - call.begin);
      step.lag = call.end - command.at.end;
    }
    const Nanos handed_over = call.begin + step.call;
    step.latency = command.at.start - handed_over;
    step.gap = command.at.start - awaited.recorded;
    if (awaited.recorded > handed_over) {
      step.latency = std::min(step.latency, device.latency);
    } else {
      // A full queue of transfers is paced by their calls, and a blocking one has made its call already.
      step.gap = std::min({step.gap, price.gap, record.is_blocking ? step.latency : price.gap});
      if (step.latency < long_call) device.latency = step.latency;
    }
    return awaited;
  }

  /// Gives the command that a long call seems to have waited for.
  std::optional<Moment> describe_hidden_wait(const FunctionInfo& function, Step& step) const {
    const Call& call = *step.record;
    const bool may_block = function.role == FunctionRole::enqueue || function.role == FunctionRole::release ||
                           function.role == FunctionRole::flush;
    if (step.call < long_call || !may_block || (step.command != nullptr && step.command->has_stalled()))
      return std::nullopt;
    const Moment ended = last_ended_within(call.span());
    // A command that found the device free was not held up by a full queue.
    const bool is_queued = step.command == nullptr || step.command->free_from > call.end;
    if (ended.recorded == 0 || !is_queued || call.end - ended.recorded > step.call / 2) return std::nullopt;
    step.waits = true;
    step.lag = call.end - ended.recorded;
    if (step.command != nullptr) step.latency = std::min<Nanos>(step.latency, 0);
    step.call = 0;
    return ended;
  }

  /// Zero if no command did.
  [[nodiscard]] Moment last_ended_within(Interval span) const {
    Moment last;
    for (DeviceIndex device = 0; device < devices_.size(); ++device) {
      const std::vector<Nanos>& ends = devices_[device].ends;
      // Commands end nearly in order. Where they don't, this still finds one that had ended.
      std::uint32_t ended = 0;
      for (auto stride = std::bit_floor(static_cast<std::uint32_t>(ends.size())); stride > 0; stride /= 2) {
        if (ended + stride <= ends.size() && end_of(device, ended + stride - 1).recorded <= span.end)
          ended += stride;
      }
      const Moment end = ended > 0 ? end_of(device, ended - 1) : Moment{};
      if (end.recorded > std::max(span.begin, last.recorded)) last = end;
    }
    return last;
  }

  void end_polling(ThreadState& thread) const {
    const Moment since = *std::exchange(thread.polls_since, std::nullopt);
    // One question alone takes no time, and waits for nothing.
    if (thread.end.recorded - since.recorded < 2 * microsecond) return;
    const Moment ended = last_ended_within({since.recorded, thread.end.recorded});
    if (ended.recorded == 0) return;
    // With less sleep between two polls, the thread notices the end sooner.
    const double pace =
        std::min(fraction(thread.end.replayed - since.replayed, thread.end.recorded - since.recorded), 1.0);
    const auto lag = static_cast<Nanos>(pace * static_cast<double>(thread.end.recorded - ended.recorded));
    thread.end.replayed = in_range(std::max(since.replayed, ended.replayed) + lag);
  }

  /// For a command whose device had run empty in the recording, and is now still at work.
  void meet_busy_device(Step& step, const Moment& begin, const Moment& awaited, Nanos own_code) const {
    if (awaited.recorded > begin.recorded || awaited.replayed <= begin.replayed) return;
    const DeviceIndex index = recording_.device_of(step.record->queue);
    const Command& command = *step.command->record;
    // The call no longer has to wake it.
    const Nanos plain_call = prices_[index].of(command.kind).call;
    if (plain_call > 0 && step.call < long_call && command.bytes == 0 && command.new_memory_mib == 0)
      step.call = std::min(step.call, plain_call);
    // A CPU device now shares its cores with the program's own code.
    const DeviceInfo& device = recording_.devices[index];
    if (device.is_processor())
      step.run += std::min(own_code, begin.recorded - awaited.recorded) / std::max(device.compute_units, 1U);
  }

  /// Gives when its command ends.
  Nanos place(const Step& step, Nanos begin, const Moment& awaited) {
    const Nanos start = std::max(begin + step.call + step.latency, awaited.replayed + step.gap);
    const Nanos end = in_range(start + step.run);
    note_end(*step.record, *step.command, end);
    return end;
  }

  void note_end(const Call& call, const PlacedCommand& command, Nanos replayed) {
    DeviceState& device = devices_[recording_.device_of(call.queue)];
    queue_ends_[recording_.queue_slot(call.queue)].extend_to({command.at.end, replayed});
    if (command.record->kind == CommandKind::kernel) device.last_kernel = {command.at.end, replayed};
    // A damaged file can enqueue one command twice.
    if (device.ends.size() == timing_.placed_index(*command.record)) device.ends.push_back(replayed);
  }

  const Recording& recording_;
  const Timing& timing_;
  const Order& order_;
  const Prices& prices_;
  Interval life_;
  std::vector<Edit> edits_;
  std::vector<ThreadState> threads_;  ///< By id, as are the queues.
  std::vector<Moment> queue_ends_;
  std::vector<DeviceState> devices_;
  std::vector<Nanos> joins_;     ///< Their ends in the replay, so far.
  std::span<const Wake> wakes_;  ///< Those yet to come.
  Signals& signals_;
  std::size_t next_signal_ = 0;
};

}  // namespace

Nanos replay(const Recording& recording, const Graph& graph, const Prices& prices, Interval region,
             std::vector<Edit> edits) {
  Signals signals(graph.timing.signals.size());
  const Nanos length = Replay(recording, graph, prices, region, edits, signals).run();
  if (std::ranges::all_of(signals, [](const Signal& one) { return one.shift == 0; })) return length;
  return Replay(recording, graph, prices, region, std::move(edits), signals).run();
}

}  // namespace cltare
