// What each rule saw, in numbers and names. core/report puts it into words.
#pragma once

#include <variant>

#include "core/analysis/budgets/budget.h"
#include "core/analysis/sites/site_table.h"

namespace cltare {

/// What a finding advises. A row is its name, its word in JSON, and whether it always needs something that
/// cltare can't see.
// clang-format off
#define CLTARE_REMEDIES(X) \
  X(none, "none", false) X(debug, "debug", false) X(check_result, "check-result", false) \
  X(trace_all, "trace-all", false) X(use_clock, "use-clock", false) X(keep_cache, "keep-cache", false) \
  X(save_binary, "save-binary", true) X(one_group_size, "one-group-size", true) \
  X(build_once, "build-once", false) X(value_as_argument, "pass-as-argument", true) \
  X(kernel_once, "make-kernel-once", false) X(set_up_once, "set-up-once", false) X(warm_up, "warm-up", false) \
  X(wait_once, "wait-once", false) X(flush, "flush", false) X(overlap, "overlap", false) \
  X(remove_sleep, "remove-sleep", false) X(stop_polling, "stop-polling", false) \
  X(spare_core, "spare-core", false) X(speed_up_own_code, "speed-up-own-code", false) \
  X(fewer_calls, "fewer-calls", true) X(remove_markers, "remove-markers", false) \
  X(join_launches, "join-launches", true) X(more_work, "more-work", false) \
  X(upload_once, "upload-once", false) X(restore_on_device, "restore-on-device", false) \
  X(leave_on_device, "keep-on-device", false) X(copy_on_device, "keep-on-device", false) \
  X(step_on_device, "keep-on-device", true) X(move_less, "keep-on-device", true) X(pin, "pin-memory", false) \
  X(map, "map-buffers", true) X(merge_transfers, "merge-transfers", false) \
  X(upload_as_argument, "pass-as-argument", false) X(stop_blocking, "stop-blocking", false) \
  X(read_less_often, "read-less-often", true) X(reuse_buffers, "reuse-buffers", false) \
  X(refill_buffer, "refill-buffer", false) X(release, "release", false) X(optimise, "optimise", false) \
  X(less_private_memory, "less-private-memory", false) X(pad_grid, "pad-grid", true) \
  X(larger_groups, "larger-groups", true) X(more_groups, "more-groups", true) \
  X(speed_up_kernel, "speed-up-kernel", false) X(use_other_device, "use-other-device", true) \
  X(flush_denormals, "flush-denormals", true) X(find_growth, "find-growth", false) \
  X(one_device, "use-one-device", false) X(move_split, "move-split", true) X(update_blas, "update-openblas", false)
// clang-format on

#define CLTARE_ENUMERATOR(name, ...) name,
enum class Remedy : std::uint8_t { CLTARE_REMEDIES(CLTARE_ENUMERATOR) };
#undef CLTARE_ENUMERATOR
#define CLTARE_WORD(name, text, is_assumed) std::string_view(text),
constexpr auto words_of(Remedy /*tag*/) {
  return std::array{CLTARE_REMEDIES(CLTARE_WORD)};
}
#undef CLTARE_WORD

namespace evidence {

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
  /// Later calls that complained of what this one should have made. Each function is named once.
  std::vector<std::string> followers;
  std::int64_t follower_count = 0;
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

/// Builds whose sources differ only in their numbers.
struct ChangingSource {
  static constexpr std::string_view id = "changing-source";
  std::int64_t builds = 0;
  std::string before;
  std::string after;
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
  bool is_mostly_upload = false;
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
  bool is_loop = false;         ///< A program's. Otherwise the first run of a job, with its set-up.
};

/// Iterations with equal work, or launches of one kernel that are all alike.
struct SlowingDown {
  static constexpr std::string_view id = "slowing-down";
  std::int64_t iterations = 0;
  Nanos early = 0;  ///< The medians of the first quarter and the last.
  Nanos late = 0;
  std::int64_t onset = 0;  ///< The first that is clearly slower, counted from 1.
  Nanos onset_time = 0;    ///< From the start of the run.
  std::string kernel;      ///< Empty for iterations.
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

/// A thread that uses the processor while it only waits.
struct BusyWait {
  static constexpr std::string_view id = "busy-wait";
  DeviceIndex device = no_device;     ///< That it waits for, if it serves only one.
  DeviceIndex processor = no_device;  ///< A device that computes on the same cores.
  std::int64_t cores = 0;             ///< Of that.
  std::string function;
  std::int64_t polls = 0;  ///< 0 if it is the driver that spins, inside a wait.
  Nanos blocked = 0;
  Nanos cpu_time = 0;  ///< The least that the thread used while it was blocked.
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
  /// `own_work` and `many_calls` leave the device too little work to hide the host's behind.
  enum class Cause : std::uint8_t { asleep, taking_turns, own_work, many_calls, paced, input };

  Cause cause = Cause::own_work;
  Nanos span = 0;
  Nanos idle = 0;  ///< Of that.
  // The rest is about the stretch of code in which they idle longest.
  SiteId from{};
  SiteId to{};
  std::int64_t count = 0;
  Nanos time = 0;
  Nanos asleep = 0;
  Nanos period = 0;  ///< From one pause to the next, where those set the pace.
  Nanos headroom = 0;
  std::optional<Sample::State> waits_for;  ///< Where the system told that.

  /// One that has much of the idle time.
  struct Function {
    enum class When : std::uint8_t { any, before_kernels, after_kernels, importing };

    SiteId site{};   ///< Its hottest line. None for time in the system whose place was not seen.
    Nanos time = 0;  ///< In the whole run.
    When when = When::any;
    bool is_helpers = false;
  };
  std::vector<Function> functions;  ///< The longest first.
};
constexpr auto words_of(HostBound::Cause /*tag*/) {
  return word_list("asleep", "taking-turns", "own-work", "many-calls", "paced", "input");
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
  std::int64_t places = 0;  ///< That they go to.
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

/// Kernels have most of the time.
struct KernelBound {
  static constexpr std::string_view id = "kernel-bound";
  AlikeLaunches longest;  ///< All of that kernel's.
  Nanos all_kernels = 0;
  Nanos wall = 0;
  std::optional<std::int64_t> launch;  ///< A typical costly one, counted from 1.
  Nanos launch_time = 0;
};

struct UnusedDevice {
  static constexpr std::string_view id = "unused-device";
  DeviceIndex used = 0;
  std::size_t stronger = 0;  ///< Among the offered devices.
  double ratio = 0;          ///< Of their peaks, roughly.
  Nanos wall = 0;
};

// clang-format off
#define CLTARE_EVIDENCE(X) \
  X(UnseenWork) X(RunFailure) X(ProgramFailure) X(FailedCall) X(UntrustedTimer) X(LaunchTimeCompile) \
  X(RepeatedBuild) X(ChangingSource) X(TransferBound) X(PageableTransfer) X(LaunchBound) X(FirstRunCost) \
  X(SlowingDown) X(SplitSlower) X(SplitImbalance) X(SharedCores) X(BusyWait) X(SlowBaseline) \
  X(SyncEveryLaunch) X(LateFlush) X(SerialisedDevices) X(RepeatedAllocation) X(Leak) X(HostBound) \
  X(SmallTransfers) X(RepeatedTransfer) X(SlowBuild) X(RepeatedKernel) X(BuildOptions) X(RegisterSpill) \
  X(PoorWorkSize) X(PartialTiming) X(KernelBound) X(UnusedDevice)
// clang-format on

template <class Ignored, class... Kinds>
using VariantOfRest = std::variant<Kinds...>;
#define CLTARE_AFTER_COMMA(Kind) , Kind
using Any = VariantOfRest<void CLTARE_EVIDENCE(CLTARE_AFTER_COMMA)>;
#undef CLTARE_AFTER_COMMA

}  // namespace evidence
}  // namespace cltare
