#include "core/report/finding_words.h"

#include <fmt/core.h>

#include "core/analysis/budgets/budget.h"
#include "core/model/result_code.h"
#include "core/model/text.h"
#include "core/model/timestamp_check.h"
#include "core/report/answer.h"
#include "core/report/finding_facts.h"
#include "core/report/trouble_words.h"
#include "core/workload/description.h"

namespace cltare {
namespace {

using namespace evidence;

std::string how_often(std::int64_t count) {
  return count == 1 ? "once" : format_count(count, "time");
}

const char* advice_for_result(ResultCode result) {
  using enum ResultCode;
  switch (result) {
    case mem_object_allocation_failure:
    case out_of_host_memory:
    case invalid_buffer_size: return "Use smaller buffers, and release those that are no longer needed.";
    case profiling_info_not_available:
      return "Make the queue with CL_QUEUE_PROFILING_ENABLE, and wait for the event before asking for its "
             "times.";
    case build_program_failure:
      return "Print the log that clGetProgramBuildInfo gives, which names the line.";
    case invalid_kernel_args: return "Set every argument of the kernel before launching it.";
    case invalid_work_group_size:
    case invalid_work_item_size:
      return "Use a local size that divides the global size and fits CL_KERNEL_WORK_GROUP_SIZE.";
    default:
      return "Check each call's result code, since what follows a failure is often wrong or never runs.";
  }
}

/// Has one overload for each kind of evidence.
class Wording {
 public:
  Wording(const Recording& recording, const Finding& finding)
      : recording_(recording), cost_(finding.cost), is_within_another_(finding.within.has_value()) {}

  FindingWords operator()(const UnseenWork& seen) const { return words_for(seen); }
  FindingWords operator()(const RunFailure& seen) const { return words_for(seen, recording_.job()); }
  FindingWords operator()(const ProgramFailure& seen) const { return words_for(seen); }

  FindingWords operator()(const FailedCall& seen) const {
    return {seen.failed_in_command ? "A command failed" : "A call failed",
            fmt::format("{}{}{} failed {} with {}.", seen.failed_in_command ? "The command of " : "",
                        printable(seen.function), seen.kernel.empty() ? "" : " for " + printable(seen.kernel),
                        how_often(seen.count), describe_result(seen.result)),
            advice_for_result(ResultCode{seen.result}),
            facts("call", seen.function, "kernel", seen.kernel, "result", seen.result, "in_command",
                  seen.failed_in_command, "count", seen.count)};
  }

  FindingWords operator()(const UntrustedTimer& seen) const {
    const bool has_none = seen.fault == refused_profiling;
    return {name(seen.device) + (has_none ? " has no event times" : "'s event times are wrong"),
            fmt::format("The event times of {} are {}: {}. {}", name(seen.device),
                        has_none ? "missing" : "wrong", printable(seen.fault),
                        seen.is_host_timed ? "The job was repeated with each command finished and timed by "
                                             "the host's clock, so each includes its launch."
                                           : "Its work is shown as wait."),
            "Time this device with the host's clock around clFinish, not with events, and look for a newer "
            "driver.",
            facts("device", id(seen.device), "fault", seen.fault, "host_timed", seen.is_host_timed)};
  }

  FindingWords operator()(const LaunchTimeCompile& seen) const {
    constexpr double least_share_to_mention = 0.005;
    const Nanos rest = seen.time - seen.compute - seen.compile;
    std::vector<std::string> others;
    for (const auto& [kernel, time] : seen.others)
      others.push_back(printable(kernel) + " " + format_duration(time));
    return {"A compile hides in the first launch",
            fmt::format(
                "On {}, the first launch of {} took {} from enqueue to result = {} kernel + {} hidden "
                "compile{}{}. The driver compiled at launch {}, {} in all, with {} for a new work size.{}",
                name(seen.device), printable(seen.kernel), format_duration(seen.time),
                format_duration(seen.compute), format_duration(seen.compile),
                fraction(rest, seen.time) >= least_share_to_mention ? " + " + format_duration(rest) + " other"
                                                                    : "",
                seen.later_time ? "; later ones take " + format_duration(*seen.later_time) : "",
                how_often(seen.compiles), format_duration(cost_), format_count(seen.recompiles, "recompile"),
                others.empty() ? "" : " Other kernels' compiles: " + join(others, ", ") + "."),
            seen.recompiles > 0
                ? "Fix the local size and pad the grid to it, so that a new size compiles nothing."
                : "Launch each kernel once before you time it, and keep the driver's cache between runs.",
            facts("device", id(seen.device), "kernel", seen.kernel, "launch_ns", seen.time, "compute_ns",
                  seen.compute, "compile_ns", seen.compile, "later_launch_ns", seen.later_time, "compiles",
                  seen.compiles, "recompiles", seen.recompiles)};
  }

  FindingWords operator()(const RepeatedBuild& seen) const {
    return {"The same program is built again",
            fmt::format("{} had the same source, options and devices as an earlier one, and took {}.",
                        format_count(seen.repeats, "build"), format_duration(cost_)),
            "Build each program once, and keep it and its context for as long as you use its kernels.",
            facts("builds", seen.repeats)};
  }

  FindingWords operator()(const TransferBound& seen) const {
    return with_load(
        seen.load,
        {name(seen.load.device) + " copies longer than it computes",
         fmt::format("{}, while computing takes {}.", describe_transfers(seen.load),
                     format_duration(seen.load.compute)),
         transfer_advice(
             seen.load,
             "Do more work for each byte that you move, or keep data on the device between kernels.",
             Transfer::resident)});
  }

  FindingWords operator()(const PageableTransfer& seen) const {
    const DeviceLoad& load = seen.load;
    return with_load(
        load,
        {recording_.devices[load.device].shares_host_memory
             ? name(load.device) + " copies memory that it shares"
             : "The driver stages pageable memory",
         fmt::format("{},{} from {}.", describe_transfers(load),
                     seen.pageable < load.transfers
                         ? " " + format_percent(fraction(seen.pageable, load.transfers)) + " of it"
                         : "",
                     recording_.devices[load.device].shares_host_memory
                         ? "one part of the host's memory to another"
                         : "pageable memory that the driver has to stage"),
         transfer_advice(load, "Copy from pinned memory, which is a mapped CL_MEM_ALLOC_HOST_PTR buffer.",
                         Transfer::pinned),
         facts("pageable_ns", seen.pageable)});
  }

  FindingWords operator()(const LaunchBound& seen) const {
    const DeviceLoad& load = seen.load;
    return with_load(
        load,
        {"Launching takes longer than computing",
         fmt::format("Handing commands to {} and hearing back{} takes {}, while computing takes {}.",
                     name(load.device),
                     seen.counts_transfers
                         ? ", with transfers of only " + format_bytes(load.bytes_at_once) + ","
                         : "",
                     describe_share(load, seen.fixed_costs), format_duration(load.compute)),
         "Give each launch more work and wait once for many launches, or do work this small on the host.",
         facts("launching_ns", seen.fixed_costs)});
  }

  FindingWords operator()(const FirstRunCost& seen) const {
    return {
        "The first run pays for setting up",
        fmt::format(
            "The first result took {}, which is {} more than a later one ({}), led by {} ({}). That falls "
            "under a tenth of the total after {} iterations.{}",
            format_duration(seen.first), format_duration(cost_), format_duration(seen.later),
            segment_name(seen.cause, false), format_duration(seen.cause_time), seen.iterations,
            recording_.split_choice ? " The first had equal shares, and later ones the chosen split." : ""),
        "Make the context, the program and the buffers once and reuse them, and leave the first run out of "
        "benchmarks.",
        facts("first_ns", seen.first, "later_ns", seen.later, "cause", word(seen.cause), "cause_ns",
              seen.cause_time, "iterations", seen.iterations)};
  }

  FindingWords operator()(const SlowingDown& seen) const {
    return {"The iterations keep getting slower",
            fmt::format("Over {} iterations the time rose steadily from {} to {}, by {}, so there is no true "
                        "steady state.",
                        seen.iterations, format_duration(seen.early), format_duration(seen.late),
                        format_percent(fraction(seen.late - seen.early, seen.early))),
            "Plug the machine in, let it cool and close other programs, and then measure again.",
            facts("iterations", seen.iterations, "early_ns", seen.early, "late_ns", seen.late)};
  }

  FindingWords operator()(const FirstIteration& first) const {
    const FirstRunCost& seen = first.cost;
    return {"The first iteration is much slower",
            fmt::format(
                "The loop's first iteration took {}, which is {} more than a later one ({}), led by {} ({}).",
                format_duration(seen.first), format_duration(cost_), format_duration(seen.later),
                segment_name(seen.cause, false), format_duration(seen.cause_time)),
            "Run one iteration before you start your clock, or leave the first out of an average.",
            (*this)(seen).evidence};
  }

  FindingWords operator()(const ProgramSlowingDown& seen) const {
    const auto& [count, early, late] = seen.trend;
    const bool is_kernel = !seen.kernel.empty();
    return {is_kernel ? "The same launch gets slower" : "The iterations get slower",
            fmt::format(
                "{} went from {} to {}, which is {}. That set in at about number {} of {}, {} into the run.",
                is_kernel ? "At one work size, the launches of " + printable(seen.kernel)
                          : "The loop's iterations",
                format_duration(early), format_duration(late), describe_change(early, late), seen.onset,
                count, format_duration(seen.onset_time)),
            seen.is_compute
                ? "Unless later ones have more to do, look at the data: values that shrink to denormal "
                  "numbers slow a "
                  "CPU down, which -cl-denorms-are-zero prevents. A device that gets hot slows down too."
                : "Unless later ones have more to do, look for something that grows with each, such as a "
                  "list that "
                  "is searched, or objects that are never released.",
            facts("iterations", count, "early_ns", early, "late_ns", late, "kernel", seen.kernel, "onset",
                  seen.onset, "onset_ns", seen.onset_time)};
  }

  FindingWords operator()(const SpinningThread& seen) const {
    const bool has_rival = seen.processor != no_device;
    return {seen.polls > 0 ? "Polling keeps a core busy" : "A waiting thread keeps a core busy",
            fmt::format("{} used {} of CPU time in {} of waiting{}.",
                        seen.polls > 0 ? fmt::format("Asking {} {} times without a pause",
                                                     printable(seen.function), seen.polls)
                                       : "Inside " + printable(seen.function) + ", the driver",
                        format_duration(seen.cpu_time), format_duration(seen.blocked),
                        has_rival ? ", on a core that " + name(seen.processor) + " computes on too" : ""),
            seen.polls > 0 ? "Wait with clWaitForEvents or clFinish, or sleep between two polls."
                           : "Leave that thread a core of its own, or wait by polling the event's status "
                             "with a sleep in between.",
            facts("call", seen.function, "polls", seen.polls, "processor",
                  has_rival ? id(seen.processor) : std::string(), "blocked_ns", seen.blocked, "cpu_ns",
                  seen.cpu_time)};
  }

  FindingWords operator()(const SplitSlower& seen) const {
    const std::string alone = format_duration(seen.alone);
    const std::string together = format_duration(seen.split);
    std::string remedy =
        "Use " + name(seen.device) +
        (seen.is_measured
             ? " alone for this job, as the iterations here did."
             : " alone, or let the auto split measure whether a smaller share for the rest helps.");
    if (is_within_another_) remedy = "Give " + name(seen.device) + " more of the work.";
    return {seen.is_measured ? "Every split was slower" : name(seen.device) + " alone should be faster",
            seen.is_measured
                ? fmt::format("Adding a device made the job slower: {} alone took {}, and the best split "
                              "that was tried {}.",
                              name(seen.device), alone, together)
                : fmt::format("This split takes {}. Going by its time for {}, {} alone would take about {}.",
                              together, rows_of(seen.device), name(seen.device), alone),
            remedy,
            facts("device", id(seen.device), "alone_ns", seen.alone, "split_ns", seen.split, "measured",
                  seen.is_measured)};
  }

  FindingWords operator()(const SplitImbalance& seen) const {
    return {
        name(seen.waiter) + " waits for " + name(seen.last),
        fmt::format("{} finishes its {} in {}, and then waits {} ({} of each iteration) for {}.",
                    name(seen.waiter), rows_of(seen.waiter), format_duration(seen.wall - seen.wait),
                    format_duration(seen.wait), format_percent(fraction(seen.wait, seen.wall)),
                    name(seen.last)),
        // The other finding's remedy goes further the same way, and two figures would contradict each other.
        seen.better_split && !is_within_another_
            ? fmt::format("Give {} more rows: try a split of about {}.", name(seen.waiter),
                          format_fixed(*seen.better_split, 0))
            : fmt::format("Move rows from {} to {}.", name(seen.last), name(seen.waiter)),
        facts("device", id(seen.waiter), "last_device", id(seen.last), "wall_ns", seen.wall, "wait_ns",
              seen.wait, "better_split", seen.better_split)};
  }

  FindingWords operator()(const SharedCores& seen) const {
    std::vector<std::string> names;
    std::vector<std::string> ids;
    for (const DeviceIndex device : seen.devices) {
      names.push_back(name(device));
      ids.push_back(id(device));
    }
    return {"The devices share one processor",
            fmt::format("{} are the same processor, and compete for its {} during {} ({}) of each iteration.",
                        join(names, " and "), format_count(seen.cores, "core"),
                        format_duration(seen.together), format_percent(fraction(seen.together, seen.wall))),
            "Run each alone to compare them fairly, since a split over one processor adds no cores.",
            facts("devices", ids, "cores", seen.cores, "wall_ns", seen.wall, "together_ns", seen.together)};
  }

  FindingWords operator()(const BusyWait& seen) const {
    return {
        "A waiting thread keeps a core busy",
        fmt::format("The thread that waits for {} used at least {} of CPU time in {} of waiting ({}), on one "
                    "of the {} that {} needs.",
                    name(seen.device), format_duration(seen.cpu_time), format_duration(seen.blocked),
                    format_percent(fraction(seen.cpu_time, seen.blocked)), format_count(seen.cores, "core"),
                    name(seen.processor)),
        "Leave that thread a core of its own, or wait by polling the event's status with a sleep in between.",
        facts("device", id(seen.device), "processor", id(seen.processor), "cores", seen.cores, "blocked_ns",
              seen.blocked, "cpu_ns", seen.cpu_time)};
  }

  FindingWords operator()(const SlowBaseline& seen) const {
    const std::string& kernels = recording_.devices[seen.device].driver_version;
    return {"OpenBLAS uses slow, generic kernels",
            fmt::format("OpenBLAS fell back to its generic {} kernels, which leave this processor's wider "
                        "vectors unused, so the plain CPU's {} GFLOP/s is not a fair baseline.",
                        printable(kernels), format_number(seen.gflops)),
            "Update OpenBLAS, or set OPENBLAS_CORETYPE to this processor's family, such as Haswell, SkylakeX "
            "or Zen.",
            facts("device", id(seen.device), "kernels", kernels, "gflops", seen.gflops)};
  }

  FindingWords operator()(const SyncEveryLaunch& seen) const {
    return {
        "The program waits after every launch",
        fmt::format("The program waited after {} of its {} launches on {}, and read nothing back before the "
                    "next. {} {}, or {} a launch.",
                    seen.waits, seen.launches, name(seen.device),
                    seen.is_estimate ? "The short waits took" : "Those round trips left the device idle for",
                    format_duration(cost_), format_duration(cost_ / seen.waits)),
        "Enqueue the launches one after the other and wait once, where you need the result. An in-order "
        "queue keeps their order.",
        facts("device", id(seen.device), "launches", seen.launches, "waits", seen.waits, "estimated",
              seen.is_estimate)};
  }

  FindingWords operator()(const LateFlush& seen) const {
    return {"Commands wait for a flush",
            fmt::format("{} stood idle for {} while {} lay in a queue that nothing had flushed. The longest "
                        "delay was {}.",
                        name(seen.device), format_duration(cost_), format_count(seen.commands, "command"),
                        format_duration(seen.longest_delay)),
            "Call clFlush after enqueueing, before the host turns to other work, so that the two overlap.",
            facts("device", id(seen.device), "commands", seen.commands, "longest_ns", seen.longest_delay)};
  }

  FindingWords operator()(const SerialisedDevices& seen) const {
    return {
        "The devices take turns",
        fmt::format("{} computed for {} and {} for {}, but {}.", name(seen.busiest),
                    format_duration(seen.busiest_compute), name(seen.other),
                    format_duration(seen.other_compute),
                    seen.together > 0 ? "at the same time for only " + format_duration(seen.together)
                                      : "never at the same time"),
        "If their work is independent, enqueue and flush on both devices before you wait for either, and "
        "use no blocking call between.",
        facts("device", id(seen.busiest), "other_device", id(seen.other), "compute_ns", seen.busiest_compute,
              "other_compute_ns", seen.other_compute, "together_ns", seen.together)};
  }

  FindingWords operator()(const RepeatedAllocation& seen) const {
    return {"Buffers are made again and again",
            fmt::format("{} buffers were made in place of ones just released, {} of them of {}. Those calls "
                        "took {}, and each new buffer's first use pays for its memory again.",
                        seen.repeats,
                        seen.of_that_size == seen.repeats ? "all" : std::to_string(seen.of_that_size),
                        format_bytes(static_cast<double>(seen.commonest_bytes)), format_duration(cost_)),
            "Make the buffers once, before the loop, and reuse them.",
            facts("buffers", seen.repeats, "bytes", static_cast<std::int64_t>(seen.commonest_bytes),
                  "buffers_of_that_size", seen.of_that_size)};
  }

  FindingWords operator()(const Leak& seen) const {
    return {fmt::format("The program leaks {}s", word(seen.object)),
            fmt::format("The number of live {}s grew throughout the run, and {} were never released.",
                        word(seen.object), seen.unreleased),
            fmt::format("Call {} for each one that you are done with{}.", release_function(seen.object),
                        seen.object == ObjectKind::event ? ", or ask for no event" : ""),
            facts("object", word(seen.object), "unreleased", seen.unreleased)};
  }

 private:
  [[nodiscard]] std::string name(DeviceIndex device) const { return recording_.device_name(device); }
  [[nodiscard]] const std::string& id(DeviceIndex device) const { return recording_.devices[device].id; }
  [[nodiscard]] std::string rows_of(DeviceIndex device) const {
    return format_rows(*recording_.job(), recording_.job()->shares[device].rows);
  }

  /// "2.75 ms (94%) of each iteration".
  static std::string describe_share(const DeviceLoad& load, Nanos time) {
    return fmt::format("{} ({}) of {}", format_duration(time), format_percent(fraction(time, load.wall)),
                       load.is_iteration ? "each iteration" : "the time spent on that device's commands");
  }

  /// "Moving 12.0 MiB to and from X takes 2.75 ms (94%) of each iteration, at 4.57 GB/s".
  [[nodiscard]] std::string describe_transfers(const DeviceLoad& load) const {
    constexpr double least_share_to_mention = 0.05;
    const Nanos hidden = load.hidden_transfers;
    return fmt::format("Moving {} to and from {} takes {}{}, at {} GB/s", format_bytes(load.bytes),
                       name(load.device), describe_share(load, load.transfers),
                       fraction(hidden, load.transfers) > least_share_to_mention
                           ? ", and " + format_duration(hidden) + " more beside compute"
                           : "",
                       format_number(load.bytes / static_cast<double>(load.transfers + hidden)));
  }

  /// `advice` and the job's `transfer` that follows it are for a device with memory of its own.
  [[nodiscard]] std::string transfer_advice(const DeviceLoad& load, std::string advice,
                                            Transfer transfer) const {
    if (recording_.devices[load.device].shares_host_memory) {
      advice =
          "This device shares the host's memory, so map its buffers (clEnqueueMapBuffer) instead of copying "
          "them.";
      transfer = Transfer::mapped;
      if (recording_.has_called(ApiFunction::clEnqueueMemcpyINTEL)) {
        advice =
            "This device shares the host's memory, so give kernels shared or host allocations "
            "(clSharedMemAllocINTEL, sycl::malloc_shared) instead of copying.";
      }
    } else if (transfer == Transfer::pinned && recording_.has_called(ApiFunction::clEnqueueMemcpyINTEL)) {
      advice =
          "Copy from pinned memory, which is a host allocation (clHostMemAllocINTEL, sycl::malloc_host).";
    }
    return advice + (recording_.job() != nullptr
                         ? fmt::format(" The {} transfer does that here.", word(transfer))
                         : "");
  }

  [[nodiscard]] FindingWords with_load(const DeviceLoad& load, FindingWords words) const {
    words.evidence.splice(words.evidence.begin(),
                          facts("device", id(load.device), "per_iteration", load.is_iteration, "wall_ns",
                                load.wall, "compute_ns", load.compute, "transfer_ns", load.transfers,
                                "hidden_copy_ns", load.hidden_transfers, "bytes",
                                static_cast<std::int64_t>(std::min<double>(load.bytes, latest_time))));
    return words;
  }

  const Recording& recording_;
  Nanos cost_;
  bool is_within_another_;
};

}  // namespace

FindingWords words_for(const Recording& recording, const Finding& finding) {
  return std::visit(Wording(recording, finding), finding.evidence);
}

}  // namespace cltare
