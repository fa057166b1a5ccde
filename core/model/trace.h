// The raw facts of one run. Nothing here is derived, so a better analysis improves old files.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/command_kind.h"
#include "core/model/error.h"
#include "core/model/plan.h"
#include "core/model/time.h"

namespace cltare {

// The zero value means "none". All but commands count from 1, in the order of their records.
enum class NameId : std::uint32_t {};
enum class WorkSizeId : std::uint32_t {};
enum class ThreadId : std::uint32_t {};
enum class QueueId : std::uint32_t {};
enum class CommandId : std::uint32_t {};

/// A position in the plan's shares.
using DeviceIndex = std::uint32_t;
constexpr DeviceIndex no_device = std::numeric_limits<DeviceIndex>::max();

constexpr std::size_t most_devices = 256;

enum class Start : std::uint8_t { cold, new_process, warm };
constexpr auto words_of(Start /*tag*/) {
  return word_list("cold", "new-process", "warm");
}

/// The user's own program, as it was started.
struct Program {
  std::vector<std::string> arguments;  ///< With its own name first.
  std::string folder;
  bool is_calls_only = false;
  std::string stood_in_for;  ///< Its loader, if that ignores layers. Only then is driver loading timed.
  Nanos cost_a_call = 0;     ///< What recording one call takes on that machine.

  bool operator==(const Program&) const = default;
};

struct RunInfo {
  Plan plan;  ///< A traced program's has only the devices that it used, with no rows.
  Start start = Start::new_process;
  std::string version;  ///< Of the cltare that recorded it.
  std::int64_t unix_time = 0;
  std::optional<Program> program;

  bool operator==(const RunInfo&) const = default;
};

struct Thread {
  ThreadId id{};
  std::uint32_t process = 0;
  DeviceIndex device = no_device;  ///< The device that it feeds. A traced program's threads have none.

  bool operator==(const Thread&) const = default;
};

struct Queue {
  QueueId id{};
  DeviceIndex device = no_device;
  bool is_out_of_order = false;
  bool was_profiled = false;  ///< By the traced program itself.

  bool operator==(const Queue&) const = default;
};

struct Call {
  Nanos begin = 0;
  Nanos end = 0;
  ThreadId thread{};
  NameId name{};
  QueueId queue{};  ///< The queue that it feeds, flushes or waits for.
  /// The command that it enqueued, the user event that it set, or its own wait for events.
  CommandId command{};
  std::int32_t result = 0;

  [[nodiscard]] Interval span() const { return {begin, end}; }
  bool operator==(const Call&) const = default;
};

/// As the driver gave them, on the device's own clock. All are zero where there are none.
struct Stamps {
  std::uint64_t queued = 0;
  std::uint64_t submit = 0;
  std::uint64_t start = 0;
  std::uint64_t end = 0;

  bool operator==(const Stamps&) const = default;
};

struct Command {
  Stamps stamps;
  std::uint64_t bytes = 0;
  CommandId id{};
  QueueId queue{};
  NameId name{};  ///< The kernel's, or the buffer's.
  WorkSizeId work_size{};
  CommandKind kind = CommandKind::other;

  // For a traced program. Its stamps come later, as a Completion.
  bool is_blocking = false;
  bool gives_event = false;  ///< To the program, which must release it.
  bool is_pageable = false;  ///< Its host memory is not a mapped buffer's.
  std::uint32_t build = 0;   ///< Tells apart kernels of one name from different builds.
  std::int32_t status = 0;   ///< These two are its Completion's.
  Nanos seen = 0;

  bool operator==(const Command&) const = default;
};

/// In a batch. Appending it completes its command.
struct Completion {
  CommandId command{};
  std::int32_t status = 0;  ///< Below 0 if the command failed.
  Nanos seen = 0;           ///< It had ended by then.
  Stamps stamps;

  bool operator==(const Completion&) const = default;
};

/// One entry of a list of events.
struct Dependency {
  CommandId waiter{};
  CommandId awaited{};

  bool operator==(const Dependency&) const = default;
};

/// More about the call that began at `begin`: an allocation's bytes, or a digest of all that a build depends
/// on.
struct CallDetail {
  Nanos begin = 0;
  ThreadId thread{};
  std::uint64_t value = 0;

  bool operator==(const CallDetail&) const = default;
};

struct WorkSize {
  std::vector<std::uint64_t> global;
  std::vector<std::uint64_t> local;  ///< Empty where the driver chose.

  bool operator==(const WorkSize&) const = default;
};

/// What a step of the job is for. A traced program is one step.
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
  trial
};
constexpr auto words_of(Phase /*tag*/) {
  return word_list("making inputs", "first run", "iteration", "verifying", "releasing",
                   "setting up a comparison", "unprofiled iteration", "tuned kernel", "the program",
                   "trying splits");
}
constexpr bool is_measured(Phase phase) {
  return phase == Phase::first || phase == Phase::iteration || phase == Phase::release ||
         phase == Phase::program;
}

/// A job is a series of steps, which the devices begin together. Each marks where its part begins and ends.
struct Mark {
  Nanos time = 0;
  Nanos thread_cpu_time = 0;
  std::uint32_t step = 0;
  DeviceIndex device = no_device;  ///< None for the engine's own work.
  Phase phase = Phase::inputs;
  bool is_end = false;

  bool operator==(const Mark&) const = default;
};

/// A sign of life, with the calls that had not returned by then. It shows where a crash or a hang struck.
struct Pulse {
  Nanos time = 0;
  std::vector<Call> open_calls;  ///< Each ends when it was last seen open.
  ThreadId crashed_thread{};     ///< None unless one of the recorded threads took a fatal signal.
  // For a traced program, so far.
  std::uint64_t lost_records = 0;
  Nanos own_time = 0;  ///< That its threads spent on cltare's rings and events.
  /// That have used OpenCL and not ended, apart from the one that was started.
  std::uint32_t live_processes = 0;

  bool operator==(const Pulse&) const = default;
};

/// What a probe saw of one operation, a sample an entry.
struct Timings {
  std::string operation;
  std::vector<Nanos> by_clock;
  std::vector<Nanos> by_events;

  bool operator==(const Timings&) const = default;
};

struct Outcome {
  std::optional<bool> verified;             ///< None if the run ended before its last result was checked.
  std::optional<Error> error;               ///< None if it ran to its end.
  std::optional<std::int32_t> exit_status;  ///< A traced program's, or 128 + the signal that killed it.

  bool operator==(const Outcome&) const = default;
};

/// The calls and commands that a recording may hold, since all are kept in memory.
constexpr std::size_t most_events = 50'000'000;

/// A run, or a batch of its records: appending the batches in order gives the run.
struct Trace {
  std::optional<RunInfo> run;
  std::vector<std::string> names;
  std::vector<WorkSize> work_sizes;
  std::vector<Thread> threads;
  std::vector<Queue> queues;
  std::vector<Call> calls;
  std::vector<Command> commands;
  std::vector<Mark> marks;
  std::vector<Timings> timings;
  std::vector<Completion> completions;
  std::vector<Dependency> dependencies;
  std::vector<CallDetail> details;
  std::vector<DeviceInfo> new_devices;      ///< Only in a batch. They join the plan's.
  std::optional<SplitChoice> split_choice;  ///< From then on, the plan has the chosen shares.
  std::optional<Pulse> pulse;               ///< The latest.
  std::optional<Outcome> outcome;           ///< None while it runs, and in a cut-off file.

  /// A batch that has `run` begins a new run, which replaces this one. A traced program's calls are kept in
  /// the order of their begins.
  void append(const Trace& batch);

  /// An empty plan for a file that was cut off before its first frame.
  [[nodiscard]] const Plan& plan() const;
  /// Empty for an id that is not in the table.
  [[nodiscard]] std::string_view name(NameId id) const;
  /// Null for an id that is not in the table.
  [[nodiscard]] const WorkSize* work_size(WorkSizeId id) const;
  /// `no_device` unless it belongs to one of the plan's devices.
  [[nodiscard]] DeviceIndex device_of(ThreadId id) const {
    return device_in(threads, static_cast<std::size_t>(id));
  }
  [[nodiscard]] DeviceIndex device_of(QueueId id) const {
    return device_in(queues, static_cast<std::size_t>(id));
  }

  /// That of its thread in a job, and of its queue in a traced program.
  [[nodiscard]] DeviceIndex device_of(const Call& call) const {
    return std::min(device_of(call.thread), device_of(call.queue));
  }

  /// Null unless it is a traced program.
  [[nodiscard]] const Program* program() const { return run && run->program ? &*run->program : nullptr; }
  [[nodiscard]] std::size_t events() const { return calls.size() + commands.size(); }
  [[nodiscard]] std::uint64_t lost_records() const { return pulse ? pulse->lost_records : 0; }
  [[nodiscard]] bool complete() const { return outcome && !outcome->error; }
  /// Null unless the run failed or was stopped.
  [[nodiscard]] const Error* error() const { return outcome && outcome->error ? &*outcome->error : nullptr; }

  /// Visits the calls that returned, then those that had not.
  template <class Visit>
  void for_each_call(Visit visit) const {
    for (const Call& call : calls) visit(call);
    if (!pulse) return;
    for (const Call& call : pulse->open_calls) visit(call);
  }

  bool operator==(const Trace&) const = default;

 private:
  template <class Record>
  [[nodiscard]] DeviceIndex device_in(const std::vector<Record>& table, std::size_t id) const {
    const DeviceIndex device = id - 1 < table.size() ? table[id - 1].device : no_device;
    return run && device < run->plan.shares.size() ? device : no_device;
  }
};

}  // namespace cltare
