// What each rule saw, in numbers and names. core/report puts it into words.
#pragma once

#include <variant>

#include "core/analysis/budgets/budget.h"
#include "core/analysis/sites/site_table.h"

namespace cltare::evidence {

struct RunFailure {
  static constexpr std::string_view id = "failure";
  Error error;
};

/// Why a signal ended a traced program, or one of its processes.
struct ProgramFailure {
  static constexpr std::string_view id = "failure";
  enum class Cause : std::uint8_t {
    own_code,
    call,
    kernel,
    unknown,
    deadlock,
    out_of_memory,
    outside,
    layer
  };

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
  LayerWork layer_work = LayerWork::none;
};
constexpr auto words_of(ProgramFailure::Cause /*tag*/) {
  return word_list("own-code", "call", "kernel", "unknown", "deadlock", "out-of-memory", "outside", "cltare");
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
  // For a program: the function that is most to blame, and how often its line calls it.
  std::string call;
  std::int64_t calls = 0;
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
  bool is_for_markers = false;    ///< Its `call` enqueues markers or barriers.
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
  bool has_other_threads = false;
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
  Nanos first_touch = 0;  ///< Inferred: what the commands that used them first took longer.
};

struct Leak {
  static constexpr std::string_view id = "leak";
  ObjectKind object = ObjectKind::memory;
  std::int64_t unreleased = 0;
};

/// The devices stand idle while the program's own code runs or sleeps.
struct HostBound {
  static constexpr std::string_view id = "host-bound";
  /// The last two leave the device too little work to hide the host's behind.
  enum class Cause : std::uint8_t { asleep, taking_turns, own_work, many_calls };

  Cause cause = Cause::own_work;
  Nanos span = 0;
  Nanos idle = 0;  ///< Of that.
  // The rest is about the stretch of code in which they idle longest.
  SiteId from{};
  SiteId to{};
  std::int64_t count = 0;
  Nanos time = 0;
  Nanos asleep = 0;
};
constexpr auto words_of(HostBound::Cause /*tag*/) {
  return word_list("asleep", "taking-turns", "own-work", "many-calls");
}

struct SmallTransfers {
  static constexpr std::string_view id = "small-transfers";
  bool is_upload = false;
  bool is_each_iteration = false;  ///< One blocking transfer between launches. Otherwise many in a row.
  // These are of the line that costs most.
  std::int64_t count = 0;
  double bytes = 0;
  Nanos time = 0;
};

struct RepeatedTransfer {
  static constexpr std::string_view id = "repeated-transfer";
  bool is_round_trip = false;  ///< What was read back is sent again.
  bool makes_buffers = false;  ///< Each upload is a buffer that is made with a copy.
  std::int64_t count = 0;
  std::int64_t compared = 0;
  std::uint64_t bytes = 0;  ///< Of each.
};

struct SlowBuild {
  static constexpr std::string_view id = "slow-build";
  std::int64_t builds = 0;
  Nanos longest = 0;
  Nanos wall = 0;
  bool is_from_binaries = false;
  std::optional<bool> is_cached;  ///< Inferred: a second run will be spared it.
};

struct RepeatedKernel {
  static constexpr std::string_view id = "repeated-kernel";
  std::string kernel;  ///< The one that was made most often.
  std::int64_t repeats = 0;
};

/// The launches of one kernel, with one build and one work size.
struct AlikeLaunches {
  DeviceIndex device = 0;
  std::string kernel;
  std::int64_t count = 0;
  Nanos time = 0;
};

struct BuildOptions {
  static constexpr std::string_view id = "build-options";
  AlikeLaunches longest;
  std::string option;
};

struct RegisterSpill {
  static constexpr std::string_view id = "register-spill";
  AlikeLaunches longest;
  std::uint64_t private_bytes = 0;
};

struct PoorWorkSize {
  static constexpr std::string_view id = "work-size";
  enum class Cause : std::uint8_t { indivisible, idle_lanes, few_groups };

  AlikeLaunches longest;
  Cause cause = Cause::indivisible;
  WorkSize size;
  std::uint64_t group = 0;   ///< Its work-items. Where the driver chose, the most that it can have had.
  std::uint64_t groups = 0;  ///< Where the driver chose, the most that can have run side by side.
  std::uint32_t lanes = 0;   ///< How many work-items the device runs in step.
};
constexpr auto words_of(PoorWorkSize::Cause /*tag*/) {
  return word_list("indivisible", "idle-lanes", "few-groups");
}

struct PartialTiming {
  static constexpr std::string_view id = "partial-timing";
  std::int64_t commands = 0;
  Nanos covered = 0;
  Budget rest;
  bool is_whole_run = false;  ///< Otherwise the rest lies between its first command and its last.
};

using Any =
    std::variant<UnseenWork, RunFailure, ProgramFailure, FailedCall, UntrustedTimer, LaunchTimeCompile,
                 RepeatedBuild, TransferBound, PageableTransfer, LaunchBound, FirstRunCost, SlowingDown,
                 SplitSlower, SplitImbalance, SharedCores, BusyWait, SlowBaseline, SyncEveryLaunch, LateFlush,
                 SerialisedDevices, RepeatedAllocation, Leak, FirstIteration, ProgramSlowingDown,
                 SpinningThread, HostBound, SmallTransfers, RepeatedTransfer, SlowBuild, RepeatedKernel,
                 BuildOptions, RegisterSpill, PoorWorkSize, PartialTiming>;

}  // namespace cltare::evidence
