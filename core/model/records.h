// The raw facts of a run. Nothing here is derived, so a better analysis improves old files. Records refer to
// each other by id, never by time or by name.
#pragma once

#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "core/model/access.h"
#include "core/model/capture.h"
#include "core/model/command_kind.h"
#include "core/model/device.h"
#include "core/model/error.h"
#include "core/model/time.h"

namespace cltare {

// The zero value means "none". All but a command's id are a position in its table, counted from 1.
enum class NameId : std::uint32_t {};
enum class WorkSizeId : std::uint32_t {};
enum class ThreadId : std::uint32_t {};
enum class QueueId : std::uint32_t {};
enum class DetailId : std::uint32_t {};
enum class LocationId : std::uint32_t {};
enum class StackId : std::uint32_t {};
enum class CommandId : std::uint32_t {};

/// A position among a recording's devices, which for a job is also the position of that device's share.
using DeviceIndex = std::uint32_t;
constexpr DeviceIndex no_device = std::numeric_limits<DeviceIndex>::max();

constexpr std::size_t most_devices = 256;
/// Of a traced program, at one time, that have made calls.
constexpr std::uint32_t most_threads = 4096;
/// The calls and commands that a recording may hold, since all are kept in memory.
constexpr std::size_t most_events = 50'000'000;

/// A recording adds a multiple of this to a process's id where an earlier process had the same.
constexpr std::uint32_t process_id_range = 1 << 22;
constexpr std::uint32_t system_id_of(std::uint32_t process) {
  return process % process_id_range;
}

struct Thread {
  ThreadId id{};
  std::uint32_t process = 0;
  DeviceIndex device = no_device;  ///< Set if the thread serves only that device, as the engine's workers do.

  bool operator==(const Thread&) const = default;
};

struct Queue {
  QueueId id{};
  DeviceIndex device = no_device;
  bool is_out_of_order = false;
  bool was_profiled = false;  ///< The traced program itself asked for profiling.
  bool refuses_profiling = false;

  bool operator==(const Queue&) const = default;
};

constexpr std::uint32_t unknown_sleep = std::numeric_limits<std::uint32_t>::max();

struct Call {
  Nanos begin = 0;
  Nanos end = 0;
  ThreadId thread{};
  NameId name{};
  QueueId queue{};  ///< The queue that it feeds, flushes or waits for.
  /// The command that it enqueued, the user event that it set, or the id of its own wait for events.
  CommandId command{};
  std::int32_t result = 0;
  /// Its Allocation, Build, NewKernel, Polling, KernelVariant or CpuUse, whichever suits its function.
  DetailId detail{};
  StackId stack{};
  /// How long its thread was off the processor since the call before, or `unknown_sleep`.
  std::uint32_t asleep_us = 0;

  [[nodiscard]] Interval span() const { return {begin, end}; }
  bool operator==(const Call&) const = default;
};

struct Allocation {
  std::uint64_t bytes = 0;
  bool copies_data = false;  ///< It was made with a copy of the host's.
  // The CPU time that its process had used by then, or 0. The system's part shows what page faults cost.
  Nanos user_time = 0;
  Nanos system_time = 0;
  MemoryId memory{};
  bool uses_host_memory = false;

  bool operator==(const Allocation&) const = default;
};

struct Build {
  std::uint64_t digest = 0;  ///< Of the program's text, the options and the devices.
  NameId options{};
  NameId log{};  ///< Only of one that failed.
  /// The same for builds whose texts and options differ only in numbers, or 0.
  std::uint64_t shape = 0;
  // Around the first number that differs from the last build of that shape. Only a few builds have these.
  NameId text_before{};
  NameId text_after{};

  bool operator==(const Build&) const = default;
};

/// What a clCreateKernel made.
struct NewKernel {
  NameId name{};
  std::uint32_t build = 0;  ///< As in a Command.

  auto operator<=>(const NewKernel&) const = default;
};

/// A kernel as it was built for a device. Many launches share one.
struct KernelVariant {
  std::uint64_t digest = 0;  ///< Of the program's text and the options.
  NameId options{};
  bool knows_memory = false;
  std::uint64_t private_bytes = 0;  ///< For each work-item.
  std::uint64_t local_bytes = 0;    ///< For each work-group, with that of its arguments.
  // Of work-groups, in work-items. Each is 0 where it is not known.
  std::uint32_t largest_group = 0;
  std::uint32_t group_multiple = 0;  ///< How many the device runs in step.

  auto operator<=>(const KernelVariant&) const = default;
};

/// How much of a long call its thread spent on the processor.
struct CpuUse {
  std::uint8_t percent = 0;

  bool operator==(const CpuUse&) const = default;
};

/// A place in the source. What is not known is empty or 0.
struct Frame {
  std::string function;
  std::string file;
  std::uint32_t line = 0;
  bool is_library = false;  ///< It is not the user's own code.
  std::string source;       ///< A few of the file's lines, from `source_from` on.
  std::uint32_t source_from = 0;
  bool is_source_newer = false;  ///< The file changed after the build, so its lines may have moved.

  bool operator==(const Frame&) const = default;
};

/// An instruction that made a call or was sampled, or a line of Python.
struct Location {
  std::string module;  ///< The executable or the shared library. Empty for Python and for generated code.
  std::string build_id;
  std::uint64_t offset = 0;   ///< An address in that file.
  std::vector<Frame> frames;  ///< Innermost first. There are several where functions were inlined.

  bool operator==(const Location&) const = default;
};

/// A call stack. They form a tree, in which a caller comes before what it called.
struct Stack {
  LocationId location{};
  StackId caller{};

  bool operator==(const Stack&) const = default;
};

/// Says that one Call stands for a run of the same query. That Call is as long as all of them together.
struct Polling {
  std::uint32_t calls = 0;
  Nanos end = 0;  ///< Of the last one.

  bool operator==(const Polling&) const = default;
};

/// A profiling event's four times, on the device's own clock. All are zero where the driver gave none.
struct Timestamps {
  std::uint64_t queued = 0;
  std::uint64_t submit = 0;
  std::uint64_t start = 0;
  std::uint64_t end = 0;

  bool operator==(const Timestamps&) const = default;
};

/// The engine records a command once it has ended. A traced program's is recorded when it is enqueued, and a
/// Completion later fills in its timestamps, `status` and `ended_by`.
struct Command {
  Timestamps timestamps;
  std::uint64_t bytes = 0;
  CommandId id{};
  QueueId queue{};
  NameId name{};  ///< The kernel's, or the buffer's.
  WorkSizeId work_size{};
  CommandKind kind = CommandKind::other;
  // A recording can hold millions of commands, so these are small.
  bool is_blocking : 1 = false;
  bool gives_event : 1 = false;  ///< The traced program got its event, and must release that.
  bool is_pageable : 1 = false;  ///< Its host memory is not a mapped buffer's.
  /// A launch's offset or scalar arguments are not those of its kernel's last launch from that place.
  bool has_new_values : 1 = false;
  std::int16_t status = 0;  ///< Below 0 if it failed.
  std::uint32_t build = 0;  ///< Tells apart kernels of one name from different builds.
  // The large buffers that no command had used before, made with the host's data and without.
  std::uint16_t new_data_mib = 0;
  std::uint16_t new_memory_mib = 0;
  AccessId accesses{};
  Nanos ended_by = 0;  ///< When the host saw that it had ended, or 0 if it never did.

  bool operator==(const Command&) const = default;
};

struct Completion {
  CommandId command{};
  std::int32_t status = 0;
  Nanos ended_by = 0;
  Timestamps timestamps;
};

/// The program asked for one of a command's timestamps itself, and got it.
struct TimestampRead {
  CommandId command{};
  std::uint8_t which = 0;  ///< A position among the Timestamps.

  bool operator==(const TimestampRead&) const = default;
};

/// A digest of all the bytes that one transfer moved, or that a new buffer was made with.
struct Digest {
  /// The last is what a buffer held just before an upload into it.
  enum class Source : std::uint8_t { write, read, new_buffer, overwritten };

  std::uint64_t value = 0;
  std::uint64_t bytes = 0;
  Nanos begin = 0;  ///< Taking it held up the thread from here to `end`.
  Nanos end = 0;
  ThreadId thread{};
  StackId stack{};
  std::uint32_t series = 0;  ///< Each thread numbers those that it compares with each other.
  CommandId command{};
  MemoryId new_buffer{};
  Source source = Source::write;

  bool operator==(const Digest&) const = default;
};

/// Of CPU time, from one sample to the next. A tick takes up to 40 µs in a virtual machine, which rules out a
/// shorter one. It is odd so that it falls in step with no loop.
constexpr Nanos sampling_period = 2'003'009;

/// What a thread of a traced program did outside OpenCL, as it was seen from outside.
struct Sample {
  enum class State : std::uint8_t {
    // These two are snapshots, of which each stands for that much CPU time.
    running,
    system,  ///< In a system call or a page fault.
    // The others are stretches that end at `time`.
    preempted,
    blocked,  ///< On what, was not seen. The next three say it.
    sleep,
    lock,
    input,
    loading,  ///< The loader loads the drivers, before the layer can see a call.
    ending,   ///< Inferred: the process has nothing left to do but to clean up after its libraries.
  };

  Nanos time = 0;
  Nanos length = 0;  ///< 0 for one look at a blocked thread, where there are no perf events.
  // The system's ids.
  std::uint32_t process = 0;
  std::uint32_t thread = 0;
  StackId stack{};
  State state = State::running;

  [[nodiscard]] Interval span() const { return {time - length, time}; }
  [[nodiscard]] bool is_on_core() const { return state <= State::system; }
  [[nodiscard]] bool is_own_code() const { return state <= State::input; }
  bool operator==(const Sample&) const = default;
};

/// From `time` on, that thread of the system makes the calls of `thread`. A later one can take its place.
struct ThreadStart {
  Nanos time = 0;
  ThreadId thread{};
  std::uint32_t system_id = 0;

  bool operator==(const ThreadStart&) const = default;
};

/// One that has made calls.
struct ProcessInfo {
  std::uint32_t id = 0;
  std::vector<std::string> arguments;
  std::optional<std::int32_t> rank;  ///< Under MPI.

  bool operator==(const ProcessInfo&) const = default;
};

/// A stretch between two calls in which the layer's own work held a thread up. Only long ones are recorded.
struct Detour {
  Nanos begin = 0;
  Nanos end = 0;
  ThreadId thread{};

  bool operator==(const Detour&) const = default;
};

/// One entry of a list of events to wait for.
struct Dependency {
  CommandId waiter{};
  CommandId awaited{};

  bool operator==(const Dependency&) const = default;
};

struct WorkSize {
  std::vector<std::uint64_t> global;
  std::vector<std::uint64_t> local;  ///< Empty where the driver chose.

  bool operator==(const WorkSize&) const = default;
};

/// What a region of the run is for. A traced program's whole life is one region.
enum class Phase : std::uint8_t {
  inputs,
  first,
  iteration,
  verify,
  release,
  set_up,
  unprofiled,
  tuned,
  program,
  trial,
  probe,
  // The analysis finds these two in a program.
  before_loops,
  loop
};
constexpr auto words_of(Phase /*tag*/) {
  return word_list("making inputs", "first run", "iteration", "verifying", "releasing",
                   "setting up a comparison", "unprofiled iteration", "tuned kernel", "the program",
                   "trying splits", "timing transfers", "before the loop", "loop");
}
/// Whether such regions count toward the run's total budget.
constexpr bool is_measured(Phase phase) {
  return phase == Phase::first || phase == Phase::iteration || phase == Phase::release ||
         phase == Phase::program || phase >= Phase::before_loops;
}

/// Where a region begins or ends. A job's devices begin each region together, and each marks its own part.
struct Mark {
  Nanos time = 0;
  Nanos thread_cpu_time = 0;
  std::uint32_t region = 0;        ///< Regions are numbered in the order in which they begin.
  DeviceIndex device = no_device;  ///< None if the mark is for the region as a whole.
  Phase phase = Phase::inputs;
  bool is_end = false;

  bool operator==(const Mark&) const = default;
};

/// Why some of a traced program's work may be missing from its recording.
struct Gap {
  enum class Cause : std::uint8_t {
    untraced_function,
    second_loader,
    unknown_queue,
    lost_records,
    unattached_process,
    hidden_process,
    process_ran_on,
    size_limit,
    memory_limit,
    own_failure,
    thread_limit,
  };

  Cause cause = Cause::lost_records;
  Nanos since = 0;   ///< 0 where it is not known.
  std::string name;  ///< Of the function or the process, or the failure's message.

  /// Otherwise what is recorded is whole, and only other processes or the rest of the run are missing.
  [[nodiscard]] bool hides_commands() const {
    return cause <= Cause::lost_records || cause == Cause::thread_limit;
  }
  [[nodiscard]] bool ends_recording() const {
    return cause >= Cause::size_limit && cause <= Cause::own_failure;
  }
  bool operator==(const Gap&) const = default;
};
constexpr auto words_of(Gap::Cause /*tag*/) {
  return word_list("untraced-function", "second-loader", "unknown-queue", "lost-records",
                   "unattached-process", "hidden-process", "process-ran-on", "size-limit", "memory-limit",
                   "own-failure", "thread-limit");
}

/// What the layer does on a program's thread, by the flag that turns it off.
enum class LayerWork : std::uint8_t { none, stacks, commands, other };

/// What the thread of a traced program that took a fatal signal could tell.
struct Crash {
  std::int32_t signal = 0;
  std::uint32_t process = 0;
  std::string module;          ///< The file with the code that it was running. Empty for generated code.
  bool was_sent = false;       ///< By another process.
  bool lacked_memory = false;  ///< The thread's last failed system call was refused memory.

  bool operator==(const Crash&) const = default;
};

/// A sign of life, with the calls that had not returned by then. It shows where a crash or a hang struck.
struct Heartbeat {
  Nanos time = 0;
  std::vector<Call> open_calls;  ///< Each ends when it was last seen open.
  ThreadId crashed_thread{};     ///< None unless one of the recorded threads took a fatal signal.
  // The rest is for a traced program, and counts from its start.
  std::uint64_t lost_records = 0;
  Nanos own_time = 0;  ///< What its threads spent in the layer, without detours and digests.
  std::vector<Gap> gaps;
  std::optional<Crash> crash;
  std::string unknown_python;  ///< The version of one whose frames cltare can't read.
  /// What the layer was doing on the crashed thread, or with no `crash` on any thread as its process ended.
  LayerWork layer_work = LayerWork::none;
  std::uint64_t cut_stacks = 0;      ///< Whose outer callers are not known.
  std::uint64_t dropped_stacks = 0;  ///< That came after the most that are kept.
  Nanos tracer_cpu_time = 0;         ///< Of cltare's own process, in the recorded part.
  std::uint64_t lost_samples = 0;

  bool operator==(const Heartbeat&) const = default;
};

/// A probe's samples of one operation.
struct Timings {
  std::string operation;
  std::vector<Nanos> by_clock;
  std::vector<Nanos> by_events;
  DeviceIndex device = 0;

  bool operator==(const Timings&) const = default;
};

/// The totals of one run, where a program was traced several times and only one recording is kept.
struct Repeat {
  Nanos wall = 0;
  // Its budget's time in the categories of those names.
  Nanos startup = 0;
  Nanos compile = 0;
  std::int64_t commands = 0;
  Nanos tracing = 0;

  bool operator==(const Repeat&) const = default;
};

struct Outcome {
  std::optional<bool> verified;             ///< None if the run ended before its last result was checked.
  std::optional<Error> error;               ///< None if it ran to its end.
  std::optional<std::int32_t> exit_status;  ///< A traced program's, or 128 + the signal that killed it.
  /// Whether files appeared in the drivers' caches while a traced program ran. None if that was not looked
  /// at.
  std::optional<bool> has_filled_cache;
  std::optional<Agreement> agreement;  ///< Of a job on a capture.
  /// What an experiment left wrong of the last memory that it had cleared, if it filled some of that again.
  std::vector<MemorySpan> unfilled;

  [[nodiscard]] bool is_empty() const { return error && error->code == ErrorCode::nothing_recorded; }
  bool operator==(const Outcome&) const = default;
};

/// The lists that grow as a run goes on.
struct Tables {
  std::vector<std::string> names;
  std::vector<WorkSize> work_sizes;
  std::vector<Thread> threads;
  std::vector<Queue> queues;
  std::vector<Call> calls;
  std::vector<Allocation> allocations;
  std::vector<Build> builds;
  std::vector<NewKernel> new_kernels;
  std::vector<Polling> pollings;
  std::vector<KernelVariant> variants;
  std::vector<CpuUse> cpu_uses;
  std::vector<Location> locations;
  std::vector<Stack> stacks;
  std::vector<Command> commands;
  std::vector<Dependency> dependencies;
  std::vector<TimestampRead> timestamp_reads;
  std::vector<Digest> digests;
  std::vector<Detour> detours;
  std::vector<Mark> marks;
  std::vector<Timings> timings;
  std::vector<Repeat> repeats;
  std::vector<Access> accesses;
  std::vector<Sample> samples;
  std::vector<ThreadStart> thread_starts;
  std::vector<ProcessInfo> processes;
  /// All that a traced program could have used, if they were listed.
  std::vector<DeviceInfo> offered_devices;

  [[nodiscard]] std::size_t events() const { return calls.size() + commands.size(); }
  bool operator==(const Tables&) const = default;
};

/// Passes `visit` a pointer to each member of Tables.
void for_each_table(const auto& visit) {
  [&](auto... tables) { (visit(tables), ...); }(
      &Tables::names, &Tables::work_sizes, &Tables::threads, &Tables::queues, &Tables::calls,
      &Tables::allocations, &Tables::builds, &Tables::pollings, &Tables::variants, &Tables::cpu_uses,
      &Tables::locations, &Tables::stacks, &Tables::commands, &Tables::dependencies, &Tables::marks,
      &Tables::timings, &Tables::new_kernels, &Tables::timestamp_reads, &Tables::digests, &Tables::detours,
      &Tables::repeats, &Tables::accesses, &Tables::samples, &Tables::thread_starts, &Tables::processes,
      &Tables::offered_devices);
}

}  // namespace cltare
