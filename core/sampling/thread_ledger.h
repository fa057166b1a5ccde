// Turns the system's events into samples of a program's own code.
//
// What is not its own is left out here, before it costs any unwinding or any room in the file: all that
// happens inside an OpenCL call, and all threads and processes that were started inside one, or by the
// loader, which are a driver's. So the calls must be known up to some time after the events that are added.
//
// Without rights to sample the system, a tick that falls into a system call or a page fault is dropped. The
// switches still tell how long the thread ran, and so when a tick is overdue. That one goes to the line that
// the stacks on either side share, or to a page fault just beside it. Otherwise its place stays unknown.
#pragma once

#include <deque>

#include "core/sampling/code_map.h"

namespace cltare {

/// When a thread was in an OpenCL call, or in the layer.
struct CallSpan {
  SystemThread thread;
  Interval span;
  bool is_layers = false;  ///< The layer has a thread of its own, too.
};

class ThreadLedger {
 public:
  struct Hooks {
    std::function<StackId(const CodePath&)> stack_of;
    std::function<void(SystemThread)> on_driver_thread;
  };

  /// Borrows the map. Only what lies within `part` gives samples.
  ThreadLedger(CodeMap& code, Hooks hooks, bool sees_system, Interval part)
      : code_(code), hooks_(std::move(hooks)), sees_system_(sees_system), part_(part) {}

  /// Each thread's in order. One that has not returned can come again, with a later end.
  void add(const CallSpan& call);
  void add(const HostEvent& event);
  /// Ends the waits that are under way. With `has_ended`, the first process was seen to be gone at that time.
  void close(Nanos time, bool has_ended);
  /// All events up to that time have come. It frees the calls that ended before.
  void advance_to(Nanos time);

  std::vector<Sample> take_samples() { return std::exchange(samples_, {}); }
  /// It grows with the count of samples, so that a long run's take little more room than a short one's.
  [[nodiscard]] std::uint32_t stride() const;
  /// The first threads of the processes, as far as they have made no call.
  [[nodiscard]] std::vector<SystemThread> threads_before_calls(std::size_t most) const;

 private:
  struct ThreadAccount {
    bool is_driver_thread = false;
    bool has_called = false;
    std::deque<Interval> calls;
    Nanos loading_since = 0;
    // What it has been doing since `since`.
    Sample::State state = Sample::State::running;
    Nanos since = 0;
    CodePath blocked_in;
    std::array<Nanos, 2> short_waits{};  ///< For a core, and for anything else, that have no sample yet.
    Nanos ran = 0;                       ///< On a core until `since`, beyond what its ticks stand for.
    std::optional<Nanos> due;            ///< Of a tick that may yet come. 0 if that was not in its own code.
    std::vector<Nanos> overdue;  ///< The ticks in its own code that did not come, since its latest stack.
    std::uint32_t overdue_skipped = 0;
    // Of its latest tick or fault.
    Nanos last_tick = 0;
    bool was_fault = false;
    CodePath last_path;
    CodePath python_path;
    int python_misses = 0;
  };
  struct ProcessAccount {
    int threads = 0;
    bool has_layer = false;
    bool is_exiting = false;
    Nanos last_own_work = 0;
    Nanos last_call_end = 0;
    SystemThread last_caller;
  };

  void follow(const HostEvent& event, const host_event::Tick& tick);
  void follow(const HostEvent& event, const host_event::Fault& fault);
  void follow(const HostEvent& event, const host_event::Blocked& blocked);
  void follow(const HostEvent& event, const host_event::Switch& change);
  void follow(const HostEvent& event, const host_event::Mapping& mapping);
  void follow(const HostEvent& event, const host_event::Fork& fork);
  void follow(const HostEvent& event, const host_event::Pace& pace);
  void follow(const HostEvent& event, const host_event::Exec& exec);
  void follow(const HostEvent& event, const host_event::Exit& exit);

  /// When its latest call that had begun by then ends.
  static Nanos end_of_call(const ThreadAccount& thread, Nanos time);
  static bool is_in_driver(const ThreadAccount& thread, Nanos time);
  /// None if that is not the program's own code.
  std::optional<CodePath> own_path(const HostEvent& event, const Backtrace& trace);
  static CodePath with_python(ThreadAccount& thread, const CodePath& native, CodePath python);
  void run_until(SystemThread id, ThreadAccount& thread, Nanos time);
  /// Places the overdue ticks, now that there is a later stack. That is empty if it is not of own code.
  void place_overdue_ticks(SystemThread id, ThreadAccount& thread, Nanos time, CodePath path, bool is_fault);
  void end_wait(SystemThread id, ThreadAccount& thread, Nanos time);
  void end_process(std::uint32_t id, Nanos time);
  void emit(SystemThread id, Interval span, Sample::State state, const CodePath& path);

  CodeMap& code_;
  Hooks hooks_;
  bool sees_system_;
  Interval part_;
  Nanos period_ = sampling_period;
  std::map<SystemThread, ThreadAccount> threads_;
  std::map<std::uint32_t, ProcessAccount> processes_;
  std::uint32_t first_process_ = 0;
  std::vector<Sample> samples_;
  std::uint64_t emitted_ = 0;
};

}  // namespace cltare
