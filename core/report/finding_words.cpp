#include "core/report/finding_words.h"

#include <fmt/format.h>

#include "core/analysis/budgets/budget.h"
#include "core/model/text.h"
#include "core/model/timestamp_check.h"
#include "core/report/answer.h"
#include "core/report/finding_facts.h"
#include "core/report/program_wording.h"
#include "core/report/trouble_words.h"
#include "core/workload/description.h"

namespace cltare {
namespace {

using namespace evidence;

/// Has one overload for each kind of evidence.
class Wording : public ProgramWording {
 public:
  using ProgramWording::ProgramWording;
  using ProgramWording::operator();

  FindingWords operator()(const UnseenWork& seen) const { return words_for(seen); }
  FindingWords operator()(const RunFailure& seen) const { return words_for(seen, recording_.job()); }
  FindingWords operator()(const ProgramFailure& seen) const { return words_for(seen); }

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
                how_often(seen.compiles), format_duration(finding_.cost),
                format_count(seen.recompiles, "recompile"),
                others.empty() ? "" : " Other kernels' compiles: " + join(others, ", ") + "."),
            seen.recompiles > 0
                ? "Fix the local size and pad the grid to it, so that a new size compiles nothing."
                : "Keep the driver's cache between runs, which spares later ones this, and launch each "
                  "kernel once before you time it.",
            facts("device", id(seen.device), "kernel", seen.kernel, "launch_ns", seen.time, "compute_ns",
                  seen.compute, "compile_ns", seen.compile, "later_launch_ns", seen.later_time, "compiles",
                  seen.compiles, "recompiles", seen.recompiles)};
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
        {seen.is_for_markers ? "Markers take longer than computing" : "Launching takes longer than computing",
         fmt::format("Handing commands to {} and hearing back{} takes {}, while computing takes {}.",
                     name(load.device),
                     seen.counts_transfers
                         ? ", with transfers of only " + format_bytes(load.bytes_at_once) + ","
                         : "",
                     describe_share(load, seen.fixed_costs), format_duration(load.compute)),
         launch_advice(seen), facts("launching_ns", seen.fixed_costs),
         seen.is_for_markers ? "Keep those that order work in another queue, or in one that is out of order."
                             : ""});
  }

  FindingWords operator()(const FirstRunCost& seen) const {
    return {
        "The first run pays for setting up",
        fmt::format(
            "The first result took {}, which is {} more than a later one ({}), led by {} ({}). That falls "
            "under a tenth of the total after {} iterations.{}",
            format_duration(seen.first), format_duration(finding_.cost), format_duration(seen.later),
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
                format_duration(seen.first), format_duration(finding_.cost), format_duration(seen.later),
                segment_name(seen.cause, false), format_duration(seen.cause_time)),
            seen.cause == Category::compile
                ? "That is compiling, which a driver's cache or a saved binary spares a later run. Leave the "
                  "first iteration out of an average."
                : "Run one iteration before you start your clock, or leave the first out of an average.",
            (*this)(seen).evidence};
  }

  FindingWords operator()(const SplitSlower& seen) const {
    const std::string alone = format_duration(seen.alone);
    const std::string together = format_duration(seen.split);
    std::string remedy =
        "Use " + name(seen.device) +
        (seen.is_measured
             ? " alone for this job, as the iterations here did."
             : " alone, or let the auto split measure whether a smaller share for the rest helps.");
    if (finding_.within) remedy = "Give " + name(seen.device) + " more of the work.";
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
        seen.better_split && !finding_.within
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

  FindingWords operator()(const LateFlush& seen) const {
    return {"Commands wait for a flush",
            fmt::format("{} stood idle for {} while {} lay in a queue that nothing had flushed. The longest "
                        "delay was {}.",
                        name(seen.device), format_duration(finding_.cost),
                        format_count(seen.commands, "command"), format_duration(seen.longest_delay)),
            "Call clFlush after enqueueing, before the host turns to other work, so that the two overlap.",
            facts("device", id(seen.device), "commands", seen.commands, "longest_ns", seen.longest_delay)};
  }

 private:
  [[nodiscard]] std::string rows_of(DeviceIndex device) const {
    return format_rows(*recording_.job(), recording_.job()->shares[device].rows);
  }

  [[nodiscard]] const char* launch_advice(const LaunchBound& seen) const {
    if (recording_.job() != nullptr)
      return "Give each launch more work and wait once for many launches, or do work this small on the host.";
    if (seen.is_for_markers)
      return "Remove the markers and barriers that nothing needs. An in-order queue keeps its order without "
             "them.";
    if (function_info(seen.load.call).launches())
      return "Make fewer, larger launches: cover many rows or steps with one grid, or join neighbouring "
             "kernels into one.";
    return "Do more work for each of these calls, so that there are fewer of them, or do work this small on "
           "the host.";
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
    if (recording_.job() == nullptr && transfer == Transfer::mapped)
      advice += " Fill and read the data in the mapped memory, or the copy remains.";
    return advice + (recording_.job() != nullptr
                         ? fmt::format(" The {} transfer does that here.", word(transfer))
                         : "");
  }

  [[nodiscard]] FindingWords with_load(const DeviceLoad& load, FindingWords words) const {
    if (!load.call.empty()) {
      words.message +=
          fmt::format(" The most goes to {} of {}.", format_count(load.calls, "call"), printable(load.call));
      words.evidence.splice(words.evidence.end(), facts("call", load.call, "calls", load.calls));
    }
    words.evidence.splice(words.evidence.begin(),
                          facts("device", id(load.device), "per_iteration", load.is_iteration, "wall_ns",
                                load.wall, "compute_ns", load.compute, "transfer_ns", load.transfers,
                                "hidden_copy_ns", load.hidden_transfers, "bytes",
                                static_cast<std::int64_t>(std::min<double>(load.bytes, latest_time))));
    return words;
  }
};

}  // namespace

FindingWords words_for(const AnalysedRun& run, const Finding& finding) {
  return std::visit(Wording(run, finding), finding.evidence);
}

}  // namespace cltare
