// The raw facts of one run. Nothing here is derived, so a better analysis improves old files.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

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

enum class Start : std::uint8_t { cold, new_process, warm };
constexpr auto words_of(Start /*tag*/) {
  return word_list("cold", "new-process", "warm");
}

struct RunInfo {
  Plan plan;
  Start start = Start::new_process;
  std::string version;  ///< Of the cltare that recorded it.
  std::int64_t unix_time = 0;

  bool operator==(const RunInfo&) const = default;
};

struct Thread {
  ThreadId id{};
  std::uint32_t process = 0;
  DeviceIndex device = no_device;  ///< The device that it feeds.

  bool operator==(const Thread&) const = default;
};

/// An in-order command queue.
struct Queue {
  QueueId id{};
  DeviceIndex device = no_device;

  bool operator==(const Queue&) const = default;
};

struct Call {
  Nanos begin = 0;
  Nanos end = 0;
  ThreadId thread{};
  NameId name{};
  QueueId queue{};      ///< The queue that it feeds, flushes or waits for.
  CommandId command{};  ///< The command that it enqueued.
  std::int32_t result = 0;

  [[nodiscard]] Interval span() const { return {begin, end}; }
  bool operator==(const Call&) const = default;
};

enum class CommandKind : std::uint8_t {
  other,
  kernel,
  write,
  read,
  fill,
  first_touch,
  pin,
  unpin,
  map,
  unmap
};
constexpr auto words_of(CommandKind /*tag*/) {
  return word_list("command", "kernel", "write", "read", "fill", "first touch", "pin", "unpin", "map",
                   "unmap");
}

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

  bool operator==(const Command&) const = default;
};

struct WorkSize {
  std::vector<std::uint64_t> global;
  std::vector<std::uint64_t> local;  ///< Empty where the driver chose.

  bool operator==(const WorkSize&) const = default;
};

/// What a step of the job is for. Only `first`, `iteration` and `release` are measured.
enum class Phase : std::uint8_t { inputs, first, iteration, verify, release, set_up, unprofiled, tuned };
constexpr auto words_of(Phase /*tag*/) {
  return word_list("making inputs", "first run", "iteration", "verifying", "releasing",
                   "setting up a comparison", "unprofiled iteration", "tuned kernel");
}
constexpr bool is_measured(Phase phase) {
  return phase == Phase::first || phase == Phase::iteration || phase == Phase::release;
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
  std::optional<bool> verified;  ///< None if the run ended before its last result was checked.
  std::optional<Error> error;    ///< None if it ran to its end.

  bool operator==(const Outcome&) const = default;
};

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
  std::optional<Pulse> pulse;      ///< The latest.
  std::optional<Outcome> outcome;  ///< None while it runs, and in a cut-off file.

  /// A batch that has `run` begins a new run, which replaces this one.
  void append(const Trace& batch);

  /// An empty plan for a file that was cut off before its first frame.
  [[nodiscard]] const Plan& plan() const;
  /// Empty for an id that is not in the table.
  [[nodiscard]] std::string_view name(NameId id) const;
  /// Null for an id that is not in the table.
  [[nodiscard]] const WorkSize* work_size(WorkSizeId id) const;
  /// `no_device` unless it belongs to one of the plan's devices.
  [[nodiscard]] DeviceIndex device_of(ThreadId id) const;
  [[nodiscard]] DeviceIndex device_of(QueueId id) const;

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
};

}  // namespace cltare
