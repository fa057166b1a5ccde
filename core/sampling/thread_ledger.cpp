#include "core/sampling/thread_ledger.h"

#include <ranges>

namespace cltare {
namespace {

using State = Sample::State;

constexpr Nanos shortest_wait = 200 * microsecond;
constexpr std::uint64_t samples_between_doublings = 200'000;
/// Python's frames of an earlier tick stand in for those that were read too late, but not for long.
constexpr int most_python_misses = 4;

bool has_owner(std::span<const CodePlace* const> path, CodeOwner owner) {
  return std::ranges::count(path, owner, &CodePlace::owner) > 0;
}

/// Empty where that would only be a caller of the user's functions that the two are in.
CodePath common_prefix(const CodePath& earlier, const CodePath& later) {
  const auto [other, end] = std::ranges::mismatch(earlier, later);
  if (other == earlier.end() || end == later.end() || !(*other)->is_in_function_of(**end))
    return {later.begin(), end};
  const auto is_deeper = [](const CodePlace* place) {
    return place->owner == CodeOwner::user || !place->location.frames.empty();
  };
  const bool are_apart =
      std::any_of(other + 1, earlier.end(), is_deeper) || std::any_of(end + 1, later.end(), is_deeper);
  return are_apart ? CodePath{} : CodePath(later.begin(), end + 1);
}

}  // namespace

void ThreadLedger::add(const CallSpan& call) {
  ThreadAccount& thread = threads_[call.thread];
  thread.has_called = thread.has_called || !call.is_layers;
  // A callback's calls end before the call that they are in.
  Interval span = call.span;
  for (; !thread.calls.empty() && thread.calls.back().end >= span.begin; thread.calls.pop_back())
    span = hull(span, thread.calls.back());
  thread.calls.push_back(span);
  ProcessAccount& process = processes_[call.thread.process];
  if (thread.has_called && span.end > process.last_call_end)
    std::tie(process.last_call_end, process.last_caller) = std::pair(span.end, call.thread);
}

void ThreadLedger::advance_to(Nanos time) {
  for (auto& [id, thread] : threads_) {
    if (thread.since != 0 && thread.state == State::running) run_until(id, thread, time);
    // One that the thread is still blocked in tells that this is no wait of its own.
    const bool is_waiting = thread.state != State::running;
    const auto kept =
        std::ranges::upper_bound(thread.calls, is_waiting ? thread.since : time, {}, &Interval::begin);
    if (kept != thread.calls.begin()) thread.calls.erase(thread.calls.begin(), std::prev(kept));
  }
  // Where events are lost, or ids are from another namespace, no exit is seen.
  std::erase_if(threads_, [&](const auto& one) {
    return one.second.since == 0 && (one.second.calls.empty() || one.second.calls.back().end < time);
  });
  std::erase_if(processes_, [&](const auto& one) {
    return one.second.threads <= 0 && one.second.last_call_end < time - second && one.first != first_process_;
  });
}

Nanos ThreadLedger::end_of_call(const ThreadAccount& thread, Nanos time) {
  const auto next = std::ranges::upper_bound(thread.calls, time, {}, &Interval::begin);
  return next != thread.calls.begin() ? std::prev(next)->end : 0;
}

bool ThreadLedger::is_in_driver(const ThreadAccount& thread, Nanos time) {
  return thread.is_driver_thread || thread.loading_since != 0 || end_of_call(thread, time) >= time;
}

void ThreadLedger::add(const HostEvent& event) {
  if (first_process_ == 0) first_process_ = event.of.process;
  std::visit([&](const auto& what) { follow(event, what); }, event.what);
}

std::optional<CodePath> ThreadLedger::own_path(const HostEvent& event, const Backtrace& trace) {
  ThreadAccount& thread = threads_[event.of];
  if (is_in_driver(thread, event.time)) return std::nullopt;
  CodePath path = code_.unwind(event.of.process, trace.native);
  ProcessAccount& process = processes_[event.of.process];
  if (!process.has_layer && has_owner(path, CodeOwner::loader)) thread.loading_since = event.time;
  const auto exit = std::ranges::find_if(path, [](const CodePlace* place) {
    return place->function == "exit" || place->function == "_exit" || place->function == "_Exit";
  });
  process.is_exiting = process.is_exiting || exit != path.end();
  const bool cleans_up = process.is_exiting &&
                         !has_owner({exit != path.end() ? exit : path.begin(), path.end()}, CodeOwner::user);
  if (cleans_up ||
      std::ranges::any_of(path, [](const CodePlace* place) { return place->owner >= CodeOwner::driver; }))
    return std::nullopt;
  if (trace.python_time == 0) return path;
  const bool is_late = end_of_call(thread, trace.python_time) >= trace.python_time;
  return with_python(thread, path, is_late ? CodePath{} : code_.path_of(trace.python));
}

CodePath ThreadLedger::with_python(ThreadAccount& thread, const CodePath& native, CodePath python) {
  thread.python_misses = python.empty() ? thread.python_misses + 1 : 0;
  if (thread.python_misses > most_python_misses) thread.python_path.clear();
  if (!python.empty()) thread.python_path = python;
  python = thread.python_path;
  // The two were not seen at the same moment, so native frames are added only where they are the user's.
  const std::span called(
      std::ranges::find(std::views::reverse(native), CodeOwner::interpreter, &CodePlace::owner).base(),
      native.end());
  if (called.size() < native.size() && has_owner(called, CodeOwner::user))
    python.insert(python.end(), called.begin(), called.end());
  return python;
}

void ThreadLedger::run_until(SystemThread id, ThreadAccount& thread, Nanos time) {
  // Each core has its own timer, so a tick can be somewhat late.
  const Nanos patience = period_ * 3 / 2;
  constexpr std::size_t most_overdue = 1000;
  const Nanos since = std::exchange(thread.since, std::max(thread.since, time));
  if (sees_system_ || thread.is_driver_thread || since == 0 || thread.state != State::running) return;
  for (thread.ran += thread.since - since; thread.ran >= period_; thread.ran -= period_) {
    const Nanos now_due = time - thread.ran + period_;
    if (!thread.due)
      thread.due = is_in_driver(thread, now_due) || processes_[id.process].is_exiting ? 0 : now_due;
    if (thread.ran < patience) return;
    const Nanos due = std::exchange(thread.due, std::nullopt).value_or(0);
    if (due == 0 || ++thread.overdue_skipped < stride()) continue;
    thread.overdue_skipped = 0;
    thread.overdue.push_back(due);
    if (thread.overdue.size() == most_overdue) place_overdue_ticks(id, thread, due, {}, false);
  }
}

void ThreadLedger::place_overdue_ticks(SystemThread id, ThreadAccount& thread, Nanos time, CodePath path,
                                       bool is_fault) {
  const bool is_one_pause = end_of_call(thread, time) < thread.last_tick;
  const CodePath shared =
      is_one_pause && !thread.overdue.empty() ? common_prefix(thread.last_path, path) : CodePath{};
  for (const Nanos due : std::exchange(thread.overdue, {})) {
    const bool is_by_earlier = thread.was_fault && due - thread.last_tick < period_;
    const bool is_by_later = is_fault && time - due < period_;
    const CodePath& near = is_by_later ? path : thread.last_path;
    emit(id, {due - period_ * stride(), due}, State::system, is_by_earlier || is_by_later ? near : shared);
  }
  thread.last_tick = time;
  thread.was_fault = is_fault;
  thread.last_path = std::move(path);
}

void ThreadLedger::follow(const HostEvent& event, const host_event::Tick& tick) {
  ThreadAccount& thread = threads_[event.of];
  const Nanos time = event.time;
  run_until(event.of, thread, time);
  thread.ran = std::max(thread.ran - period_, -period_);
  thread.due.reset();
  thread.state = State::running;  // Its switch may have been lost.
  if (tick.periods == 0) return;
  const std::optional<CodePath> path = time >= part_.begin || !processes_[event.of.process].has_layer
                                           ? own_path(event, tick.trace)
                                           : std::nullopt;
  place_overdue_ticks(event.of, thread, time, path.value_or(CodePath{}), false);
  if (path)
    emit(event.of, {time - tick.periods * period_, time}, tick.is_in_system ? State::system : State::running,
         *path);
}

void ThreadLedger::follow(const HostEvent& event, const host_event::Fault& fault) {
  ThreadAccount& thread = threads_[event.of];
  run_until(event.of, thread, event.time);
  if (const std::optional<CodePath> path =
          event.time >= part_.begin ? own_path(event, fault.trace) : std::nullopt)
    place_overdue_ticks(event.of, thread, event.time, *path, true);
}

void ThreadLedger::follow(const HostEvent& event, const host_event::Blocked& blocked) {
  const auto thread = threads_.find(event.of);
  if (thread == threads_.end() || thread->second.state != State::blocked) return;
  thread->second.python_path.clear();
  const std::optional<CodePath> path = own_path(event, blocked.trace);
  thread->second.python_path.clear();
  if (!path) return;
  thread->second.state = blocked.state;
  thread->second.blocked_in = *path;
}

void ThreadLedger::follow(const HostEvent& event, const host_event::Switch& change) {
  ThreadAccount& thread = threads_[event.of];
  if (thread.since != 0 && change.state == State::running) end_wait(event.of, thread, event.time);
  run_until(event.of, thread, event.time);
  thread.state = change.state;
  thread.since = event.time;
  thread.blocked_in.clear();
}

void ThreadLedger::end_wait(SystemThread id, ThreadAccount& thread, Nanos time) {
  // An idle pool's waits hold nothing up.
  const bool matters = thread.has_called || id.thread == id.process;
  const bool wants_core = thread.state == State::preempted;
  const bool cleans_up = processes_[id.process].is_exiting &&
                         (wants_core ? thread.last_path.empty() : thread.state == State::blocked);
  if (thread.state == State::running || !matters || cleans_up || is_in_driver(thread, thread.since)) return;
  if (time - thread.since >= shortest_wait * stride()) {
    const bool is_near_tick = wants_core && end_of_call(thread, thread.since) < thread.last_tick;
    emit(id, {thread.since, time}, thread.state, is_near_tick ? thread.last_path : thread.blocked_in);
    return;
  }
  Nanos& sum = thread.short_waits.at(wants_core ? 0 : 1);
  sum += time - thread.since;
  if (sum >= period_ * stride())
    emit(id, {time - std::exchange(sum, 0), time}, thread.state, thread.blocked_in);
}

void ThreadLedger::follow(const HostEvent& event, const host_event::Mapping& mapping) {
  const CodeOwner owner = code_.add(event.of.process, mapping);
  ThreadAccount& thread = threads_[event.of];
  ProcessAccount& process = processes_[event.of.process];
  if (process.has_layer) return;
  // A loader loads the drivers first, and then the layers.
  if (owner == CodeOwner::driver && thread.loading_since == 0) thread.loading_since = event.time;
  if (owner != CodeOwner::layer) return;
  process.has_layer = true;
  if (thread.loading_since != 0)
    emit(event.of, {std::exchange(thread.loading_since, 0), event.time}, State::loading, {});
}

void ThreadLedger::follow(const HostEvent& event, const host_event::Fork& fork) {
  ThreadAccount& thread = threads_[event.of];
  thread.since = event.time;
  thread.state = State::preempted;
  thread.is_driver_thread = is_in_driver(threads_[fork.parent], event.time);
  if (thread.is_driver_thread) hooks_.on_driver_thread(event.of);
  ProcessAccount& process = processes_[event.of.process];
  ++process.threads;
  if (event.of.process == fork.parent.process) return;
  process.has_layer = processes_[fork.parent.process].has_layer;
  code_.copy(fork.parent.process, event.of.process);
}

void ThreadLedger::follow(const HostEvent& event, const host_event::Pace& pace) {
  for (auto& [id, thread] : threads_) {
    if (thread.since != 0 && thread.state == State::running) run_until(id, thread, event.time);
    place_overdue_ticks(id, thread, event.time, {}, false);
    thread.ran = 0;
    thread.due.reset();
  }
  period_ = pace.factor * sampling_period;
}

void ThreadLedger::follow(const HostEvent& event, const host_event::Exec& /*exec*/) {
  code_.forget(event.of.process);
  ProcessAccount& process = processes_[event.of.process];
  process.threads = 1;
  process.has_layer = false;
  ThreadAccount& thread = threads_[event.of];
  thread.since = event.time;
  thread.state = State::running;
  thread.loading_since = 0;
}

void ThreadLedger::follow(const HostEvent& event, const host_event::Exit& /*exit*/) {
  ThreadAccount& thread = threads_[event.of];
  run_until(event.of, thread, event.time);
  place_overdue_ticks(event.of, thread, event.time, {}, false);
  threads_.erase(event.of);
  if (--processes_[event.of.process].threads > 0) return;
  code_.forget(event.of.process);
  // The system goes on freeing what a process had, and only for the first is it known until when.
  if (event.of.process != first_process_) end_process(event.of.process, event.time);
}

void ThreadLedger::end_process(std::uint32_t id, Nanos time) {
  const ProcessAccount& process = processes_[id];
  const Interval ending{std::max(process.last_own_work, process.last_call_end), time};
  if (process.last_call_end != 0 && !ending.empty()) emit(process.last_caller, ending, State::ending, {});
  processes_.erase(id);
}

void ThreadLedger::close(Nanos time, bool has_ended) {
  for (auto& [id, thread] : threads_) {
    if (thread.since != 0) end_wait(id, thread, time);
    place_overdue_ticks(id, thread, time, {}, false);
  }
  if (has_ended) end_process(first_process_, time);
}

void ThreadLedger::emit(SystemThread id, Interval span, State state, const CodePath& path) {
  const Sample whole{span.end, span.length(), id.process, id.thread, {}, state};
  if (whole.is_own_code() && state != State::preempted) {
    Nanos& last = processes_[id.process].last_own_work;
    last = std::max(last, span.end + (state == State::running ? period_ / 2 : 0));
  }
  span = overlap(span, part_);
  if (span.empty()) return;
  samples_.push_back({span.end, span.length(), id.process, id.thread, hooks_.stack_of(path), state});
  ++emitted_;
}

std::uint32_t ThreadLedger::stride() const {
  return 1U << std::min<std::uint64_t>(emitted_ / samples_between_doublings, 20);
}

std::vector<SystemThread> ThreadLedger::threads_before_calls(std::size_t most) const {
  std::vector<SystemThread> found;
  for (const auto& [id, process] : processes_) {
    const auto thread = threads_.find({id, id});
    if (thread != threads_.end() && !thread->second.has_called && !thread->second.is_driver_thread &&
        found.size() < most)
      found.push_back(thread->first);
  }
  return found;
}

}  // namespace cltare
