// What each rule saw, in numbers and names. core/report puts it into words.
#pragma once

#include <variant>

#include "core/model/recording.h"

namespace cltare::evidence {

struct RunFailure {
  static constexpr std::string_view id = "failure";
  Error error;
};

/// Why a signal ended a traced program, or one of its processes.
struct ProgramFailure {
  static constexpr std::string_view id = "failure";
  enum class Cause : std::uint8_t { own_code, call, kernel, unknown, deadlock, out_of_memory, outside };

  Cause cause = Cause::unknown;
  ErrorCode code = ErrorCode::crash;
  std::int32_t signal = 0;
  bool is_child = false;  ///< The program itself went on to exit.
  std::string call;       ///< That it crashed or was blocked in, or empty.
  std::string module;     ///< The file with the code that crashed, or empty.
  /// Those that can have crashed, or the one that waits for a user event. Each is named once.
  std::vector<std::string> kernels;
  Nanos blocked = 0;
  bool is_inferred = false;
};
constexpr auto words_of(ProgramFailure::Cause /*tag*/) {
  return word_list("own-code", "call", "kernel", "unknown", "deadlock", "out-of-memory", "outside");
}

struct UnseenWork {
  static constexpr std::string_view id = "unseen-work";
  std::vector<Gap> gaps;  ///< The earliest first.
  Nanos origin = 0;       ///< Of the run's times.
  std::uint64_t lost_records = 0;
};

struct FailedCall {
  static constexpr std::string_view id = "failed-call";
  std::string function;
  std::string kernel;  ///< Or empty.
  std::int32_t result = 0;
  bool failed_in_command = false;  ///< The call succeeded, and its command failed later.
  std::int64_t count = 0;
};

struct UntrustedTimer {
  static constexpr std::string_view id = "untrusted-timer";
  DeviceIndex device = 0;
  std::string fault;
  bool is_host_timed = false;
};

struct LaunchTimeCompile {
  static constexpr std::string_view id = "launch-time-compile";
  DeviceIndex device = 0;
  std::int64_t compiles = 0;
  std::int64_t recompiles = 0;  ///< Those of them that were for a kernel which had run before.
  /// The other kernels that stalled longest, each with all of its stalls.
  std::vector<std::pair<std::string, Nanos>> others;
  // The rest is about the launch that stalled longest.
  std::string kernel;
  Nanos time = 0;
  Nanos compute = 0;
  Nanos compile = 0;
  std::optional<Nanos> later_time;  ///< The median of later launches with that work size.
};

struct RepeatedBuild {
  static constexpr std::string_view id = "repeated-build";
  std::int64_t repeats = 0;
};

/// Where one device's time goes, in one iteration or over a whole run.
struct DeviceLoad {
  DeviceIndex device = 0;
  bool is_iteration = false;
  Nanos wall = 0;  ///< For a whole run, only the time in which the device works or is fed.
  Nanos compute = 0;
  Nanos transfers = 0;
  Nanos hidden_transfers = 0;  ///< More of them, which ran beside compute.
  double bytes = 0;            ///< Up and down.
  double bytes_at_once = 0;    ///< In the iteration, or in a whole run's average transfer.
};

struct TransferBound {
  static constexpr std::string_view id = "transfer-bound";
  DeviceLoad load;
};

struct PageableTransfer {
  static constexpr std::string_view id = "pageable-transfer";
  DeviceLoad load;
  Nanos pageable = 0;  ///< The part of the transfers that was from or to pageable memory.
};

struct LaunchBound {
  static constexpr std::string_view id = "launch-bound";
  DeviceLoad load;
  Nanos fixed_costs = 0;
  bool counts_transfers = false;  ///< They are so small that their time is a fixed cost too.
};

struct FirstRunCost {
  static constexpr std::string_view id = "first-run-cost";
  Nanos first = 0;
  Nanos later = 0;
  Category cause = Category::compile;  ///< The category that differs most, and by how much.
  Nanos cause_time = 0;
  std::int64_t iterations = 0;  ///< After these, the difference is under a tenth of the total.
};

struct SlowingDown {
  static constexpr std::string_view id = "slowing-down";
  std::int64_t iterations = 0;
  Nanos early = 0;  ///< The medians of the first quarter and the last.
  Nanos late = 0;
};

/// A loop's first iteration.
struct FirstIteration {
  static constexpr std::string_view id = "first-run-cost";
  FirstRunCost cost;
};

/// A loop's iterations, or the launches of one kernel that are all alike.
struct ProgramSlowingDown {
  static constexpr std::string_view id = "slowing-down";
  SlowingDown trend;
  std::int64_t onset = 0;   ///< The first that is clearly slower, counted from 1.
  Nanos onset_time = 0;     ///< From the start of the program.
  std::string kernel;       ///< Empty for a loop.
  bool is_compute = false;  ///< Most of the growth is in kernels.
};

struct SplitSlower {
  static constexpr std::string_view id = "split-slower";
  DeviceIndex device = 0;
  Nanos alone = 0;
  Nanos split = 0;
  bool is_measured = false;  ///< Both times are an auto split's trials. Otherwise `alone` is an estimate.
  bool is_balance_better = false;  ///< A split at which both devices end together should be faster still.
};

struct SplitImbalance {
  static constexpr std::string_view id = "split-imbalance";
  DeviceIndex waiter = 0;
  DeviceIndex last = 0;
  Nanos wall = 0;
  Nanos wait = 0;
  std::optional<double> better_split;  ///< The first device's percentage, if there are two devices.
};

struct SharedCores {
  static constexpr std::string_view id = "shared-cores";
  std::vector<DeviceIndex> devices;
  std::int64_t cores = 0;
  Nanos wall = 0;
  Nanos together = 0;
  DeviceIndex quickest = 0;  ///< The one of them that took the least time for each row.
};

struct BusyWait {
  static constexpr std::string_view id = "busy-wait";
  DeviceIndex device = 0;
  DeviceIndex processor = 0;  ///< The device that lacks the core.
  std::int64_t cores = 0;
  Nanos blocked = 0;
  Nanos cpu_time = 0;  ///< The least that the thread used while it was blocked.
};

/// A program's thread that uses the processor while it only waits.
struct SpinningThread {
  static constexpr std::string_view id = "busy-wait";
  std::string function;
  std::int64_t polls = 0;             ///< 0 if it is the driver that spins, inside a wait.
  DeviceIndex processor = no_device;  ///< A device that computes on the same cores.
  Nanos blocked = 0;
  Nanos cpu_time = 0;
};

struct SlowBaseline {
  static constexpr std::string_view id = "slow-baseline";
  DeviceIndex device = 0;
  double gflops = 0;
};

struct SyncEveryLaunch {
  static constexpr std::string_view id = "sync-every-launch";
  DeviceIndex device = 0;
  std::int64_t launches = 0;
  std::int64_t waits = 0;
  bool is_estimate = false;  ///< Some launches had no timestamps.
};

struct LateFlush {
  static constexpr std::string_view id = "late-flush";
  DeviceIndex device = 0;
  std::int64_t commands = 0;
  Nanos longest_delay = 0;
};

struct SerialisedDevices {
  static constexpr std::string_view id = "serialised-devices";
  DeviceIndex busiest = 0;
  DeviceIndex other = 0;
  Nanos busiest_compute = 0;
  Nanos other_compute = 0;
  Nanos together = 0;
};

struct RepeatedAllocation {
  static constexpr std::string_view id = "repeated-allocation";
  std::int64_t repeats = 0;
  std::uint64_t commonest_bytes = 0;
  std::int64_t of_that_size = 0;
};

struct Leak {
  static constexpr std::string_view id = "leak";
  ObjectKind object = ObjectKind::memory;
  std::int64_t unreleased = 0;
};

using Any = std::variant<UnseenWork, RunFailure, ProgramFailure, FailedCall, UntrustedTimer,
                         LaunchTimeCompile, RepeatedBuild, TransferBound, PageableTransfer, LaunchBound,
                         FirstRunCost, SlowingDown, SplitSlower, SplitImbalance, SharedCores, BusyWait,
                         SlowBaseline, SyncEveryLaunch, LateFlush, SerialisedDevices, RepeatedAllocation,
                         Leak, FirstIteration, ProgramSlowingDown, SpinningThread>;

}  // namespace cltare::evidence
