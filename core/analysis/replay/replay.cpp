#include "core/analysis/replay/replay.h"

#include <bit>
#include <unordered_map>

#include "core/analysis/graph/command_graph.h"

namespace cltare {
namespace {

/// A call that isn't meant to block, and takes longer than this, may have.
constexpr Nanos long_call = 200 * microsecond;
constexpr Nanos long_pause = millisecond;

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
  Nanos recorded = 0;
  std::optional<Nanos> replayed;  ///< Only expected, until its call is replayed.
  Nanos shift = 0;                ///< Of its distance from its first waiter, as the pass before found it.
};
using Signals = std::unordered_map<CommandId, Signal>;

class Replay {
 public:
  Replay(const Recording& recording, const Timing& timing, const Prices& prices, Interval life,
         std::vector<Edit> edits, Signals& signals)
      : recording_(recording),
        timing_(timing),
        prices_(prices),
        life_(life),
        edits_(std::move(edits)),
        threads_(recording.threads.size() + 1),
        queues_(recording.queues.size() + 1),
        devices_(timing.devices.size()),
        dependencies_(recording.dependencies),
        signals_(signals) {
    if (!std::ranges::is_sorted(dependencies_, {}, &Dependency::waiter)) {
      sorted_dependencies_ = recording.dependencies;
      std::ranges::sort(sorted_dependencies_, {}, &Dependency::waiter);
      dependencies_ = sorted_dependencies_;
    }
    for (std::size_t device = 0; device < devices_.size(); ++device)
      devices_[device].ends.reserve(timing.devices[device].commands.size());
    for (const Call& call : timing.signals)
      signals_[call.command] = {call.begin, std::nullopt, signals_[call.command].shift};
  }

  Nanos run() && {
    const std::span calls = timing_.calls.all();
    for (std::size_t position = 0; position < calls.size(); ++position) add(calls[position], position);
    Moment last{life_.begin, life_.begin};
    for (const ThreadState& thread : threads_) last.extend_to(thread.is_programs ? thread.end : Moment{});
    // The program may have lost the wait for these.
    for (const QueueState& queue : queues_) {
      if (queue.all.recorded <= last.recorded) last.extend_to(queue.all);
    }
    return Interval{life_.begin, last.replayed_at(life_.end)}.length();
  }

 private:
  struct ThreadState {
    Moment end;  ///< Of its last call. Zero before its first.
    std::optional<Moment> polls_since;
    Nanos running = 0;  ///< Its own code, since its last command.
    /// A driver's own threads only release and ask, in callbacks. Nothing waits for their pace.
    bool is_programs = false;
  };
  struct QueueState {
    Moment all;
    Moment barrier;
  };
  struct DeviceState {
    std::vector<Nanos> ends;  ///< In the replay, of its commands so far.
    Moment last_kernel;
    Nanos latency = 0;  ///< Of the latest command that found it free.
  };

  QueueState& queue_of(const Call& call) { return queues_[recording_.queue_slot(call.queue)]; }

  void add(const Call& call, std::size_t position) {
    ThreadState& thread = threads_[recording_.thread_slot(call.thread)];
    const FunctionInfo& function = recording_.function(call);
    thread.is_programs = thread.is_programs || has_call_site(function.id);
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

    const Nanos begin = in_range(std::max(before.replayed + step.running + step.asleep,
                                          thread.end.replayed + std::min<Nanos>(step.running, 0)));
    if (polls && !thread.polls_since) thread.polls_since = Moment{call.begin, begin};
    if (function.role == FunctionRole::signal) {
      Signal& signal = signals_[call.command];
      signal = {call.begin, begin, signal.shift + begin - signal.replayed.value_or(begin)};
    }
    thread.running = in_range(thread.running + step.running);
    if (command) meet_busy_device(step, {call.begin, begin}, awaited, std::exchange(thread.running, 0));
    const Nanos work_end = command ? place(step, begin, awaited) : awaited.replayed;
    const Nanos free_from = begin + step.call;
    const Nanos waited_until =
        step.waits ? std::max(free_from, blocker ? blocker->replayed : work_end) + step.lag : free_from;
    thread.end = {end, in_range(std::max(begin, waited_until))};
  }

  /// Gives the moment from which the thread's own time counts.
  Moment describe_pause(const ThreadState& thread, bool is_folded, Step& step) const {
    const Call& call = *step.record;
    Moment before = thread.end.recorded > 0 ? thread.end : Moment{life_.begin, life_.begin};
    const bool knows_sleep =
        call.asleep_us != unknown_sleep && recording_.stacks_asked() == Program::Stacks::on;
    const Nanos asleep = knows_sleep ? call.asleep_us * microsecond : 0;
    const Nanos pause = call.begin - before.recorded;
    if (thread.end.recorded == 0 || (pause >= long_pause && (!knows_sleep || 2 * asleep >= pause))) {
      Moment others;
      for (const ThreadState& other : threads_) {
        if (other.is_programs && other.end.recorded > before.recorded && other.end.recorded <= call.begin)
          others.extend_to(other.end);
      }
      if (others.recorded > 0) before = others;
    }
    step.asleep = std::min(asleep, Interval{before.recorded, call.begin}.length());
    step.running = call.begin - before.recorded - step.asleep;
    // A run of polls tells of the sleep within it.
    const Nanos asleep_within = is_folded ? std::min(asleep - step.asleep, step.call) : 0;
    step.asleep += asleep_within;
    step.call -= asleep_within;
    return before;
  }

  /// Of the waiter's list of events. `now` is a moment just before its call.
  [[nodiscard]] Moment events_of(CommandId waiter, const Moment& now) const {
    Moment all;
    for (const Dependency& one : std::ranges::equal_range(dependencies_, waiter, {}, &Dependency::waiter)) {
      if (const Command* command = timing_.calls.command(one.awaited)) {
        all.extend_to(end_of(recording_.device_of(command->queue), timing_.placed_index(*command)));
      } else if (const auto signal = signals_.find(one.awaited); signal != signals_.end()) {
        auto& [time, replayed, shift] = signal->second;
        if (!replayed) replayed = in_range(now.replayed_at(time) + shift);
        all.extend_to({time, *replayed});
      }
    }
    return all;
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
    Moment awaited = function.role == FunctionRole::wait ? events_of(call.command, before) : Moment{};
    // A command with no times still follows its queue.
    if (function.role == FunctionRole::finish ||
        (awaited.recorded == 0 && queue_of(call).all.recorded <= call.end))
      awaited = queue_of(call).all;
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
    Moment awaited = dependencies_.empty() ? Moment{} : events_of(record.id, before);
    const bool follows_all = !recording_.queue(call.queue)->is_out_of_order ||
                             (category_of(record.kind) == Category::launch && awaited.recorded == 0);
    awaited.extend_to(follows_all ? queue_of(call).all : queue_of(call).barrier);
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
    const PlacedCommand& command = *step.command;
    const DeviceIndex index = recording_.device_of(step.record->queue);
    const Nanos start = std::max(begin + step.call + step.latency, awaited.replayed + step.gap);
    const Moment end{command.at.end, in_range(start + step.run)};
    QueueState& queue = queue_of(*step.record);
    queue.all.extend_to(end);
    if (command.record->kind == CommandKind::barrier) queue.barrier = end;
    if (command.record->kind == CommandKind::kernel) devices_[index].last_kernel = end;
    // A damaged file can enqueue one command twice.
    if (devices_[index].ends.size() == timing_.placed_index(*command.record))
      devices_[index].ends.push_back(end.replayed);
    return end.replayed;
  }

  const Recording& recording_;
  const Timing& timing_;
  const Prices& prices_;
  Interval life_;
  std::vector<Edit> edits_;
  std::vector<ThreadState> threads_;  ///< By id, as are the queues.
  std::vector<QueueState> queues_;
  std::vector<DeviceState> devices_;
  std::span<const Dependency> dependencies_;  ///< Sorted by their waiters.
  std::vector<Dependency> sorted_dependencies_;
  Signals& signals_;
};

}  // namespace

Nanos replay(const Recording& recording, const Timing& timing, const Prices& prices, Interval life,
             std::vector<Edit> edits) {
  Signals signals;
  const Nanos length = Replay(recording, timing, prices, life, edits, signals).run();
  if (std::ranges::all_of(signals, [](const auto& one) { return one.second.shift == 0; })) return length;
  return Replay(recording, timing, prices, life, std::move(edits), signals).run();
}

}  // namespace cltare
