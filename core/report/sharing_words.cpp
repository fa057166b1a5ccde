// The words for findings about how a job's work is shared out.
#include <cmath>

#include "core/report/wording.h"
#include "core/workload/description.h"

namespace cltare {
namespace {

std::string rows_of(const Recording& job, DeviceIndex device) {
  return format_rows(*job.job(), job.job()->shares[device].rows);
}

std::string row_nouns(const Recording& job) {
  return std::string(facts_of(*job.job()).row_noun) + "s";
}

RemedyWords give_all(const Recording& job, DeviceIndex device, std::string advice) {
  RemedyWords remedy{"Give " + job.device_name(device) + " all " + row_nouns(job), std::move(advice)};
  if (job.devices.size() == 2) remedy.change = {.split = device == 0 ? 100 : 0};
  return remedy;
}

constexpr const char* by_proportion = "That takes a device's time to grow in proportion to its share.";

}  // namespace

FindingWords Wording::operator()(const evidence::SplitSlower& seen) const {
  const std::string device = name(seen.device);
  const std::string alone = format_duration(seen.alone);
  const std::string together = format_duration(seen.split);
  const auto evidence = facts("device", id(seen.device), "alone_ns", seen.alone, "split_ns", seen.split,
                              "measured", seen.is_measured);
  if (seen.is_measured) {
    return {"No split was clearly faster",
            fmt::format("When the fastest took turns, {} alone took {}, and the best split {}.", device,
                        alone, together),
            evidence,
            {"Keep to " + device + " alone",
             "Use " + device + " alone for this job, as the iterations here did."}};
  }
  RemedyWords remedy =
      give_all(recording_, seen.device,
               finding_.within
                   ? "Give " + device + " more of the work."
                   : "Use " + device +
                         " alone, or let the auto split measure whether a smaller share for the rest helps.");
  remedy.condition = by_proportion;
  return {device + " alone should be faster",
          fmt::format("This split takes {}. Going by its time for {}, {} alone would take about {}.",
                      together, rows_of(recording_, seen.device), device, alone),
          evidence, remedy};
}

FindingWords Wording::operator()(const evidence::SplitImbalance& seen) const {
  const std::string waiter = name(seen.waiter);
  const std::string rows = row_nouns(recording_);
  // The other finding's remedy goes further the same way, and two figures would contradict each other.
  RemedyWords remedy{"Give " + waiter + " more " + rows,
                     seen.better_split && !finding_.within
                         ? fmt::format("Give {} more {}: try a split of about {}.", waiter, rows,
                                       format_fixed(*seen.better_split, 0))
                         : fmt::format("Move {} from {} to {}.", rows, name(seen.last), waiter),
                     "", by_proportion};
  if (seen.better_split) remedy.change = {.split = std::round(*seen.better_split)};
  return {waiter + " waits for " + name(seen.last),
          fmt::format("{} finishes its {} in {}, and then waits {} ({} of each iteration) for {}.", waiter,
                      rows_of(recording_, seen.waiter), format_duration(seen.wall - seen.wait),
                      format_duration(seen.wait), format_percent(fraction(seen.wait, seen.wall)),
                      name(seen.last)),
          facts("device", id(seen.waiter), "last_device", id(seen.last), "wall_ns", seen.wall, "wait_ns",
                seen.wait, "better_split", seen.better_split),
          remedy};
}

FindingWords Wording::operator()(const evidence::SharedCores& seen) const {
  std::vector<std::string> names;
  std::vector<std::string> ids;
  for (const DeviceIndex device : seen.devices) {
    names.push_back(name(device));
    ids.push_back(id(device));
  }
  const char* advice =
      "Run each alone to compare them fairly, since a split over one processor adds no cores.";
  return {"The devices share one processor",
          fmt::format("{} are the same processor, and compete for its {} during {} ({}) of each iteration.",
                      join(names, " and "), format_count(seen.cores, "core"), format_duration(seen.together),
                      format_percent(fraction(seen.together, seen.wall))),
          facts("devices", ids, "cores", seen.cores, "wall_ns", seen.wall, "together_ns", seen.together),
          recording_.devices.size() == 2 ? give_all(recording_, seen.quickest, advice)
                                         : RemedyWords{"Use only one CPU device", advice}};
}

FindingWords Wording::operator()(const evidence::SlowBaseline& seen) const {
  const std::string& kernels = recording_.devices[seen.device].driver_version;
  return {"OpenBLAS uses slow, generic kernels",
          fmt::format("OpenBLAS fell back to its generic {} kernels, which leave this processor's wider "
                      "vectors unused, so the plain CPU's {} GFLOP/s is not a fair baseline.",
                      printable(kernels), format_number(seen.gflops)),
          facts("device", id(seen.device), "kernels", kernels, "gflops", seen.gflops),
          {"Update OpenBLAS",
           "Update OpenBLAS, or set OPENBLAS_CORETYPE to this processor's family, such as Haswell, SkylakeX "
           "or Zen."}};
}

}  // namespace cltare
