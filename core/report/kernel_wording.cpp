// The words for the findings about a traced program's kernels.
#include <fmt/format.h>

#include "core/model/text.h"
#include "core/report/finding_facts.h"
#include "core/report/program_wording.h"
#include "core/report/site_words.h"

namespace cltare {

FindingWords ProgramWording::operator()(const evidence::BuildOptions& seen) const {
  return with_launches(seen.longest,
                       {"Kernels are built with the optimiser off",
                        fmt::format("{} was built with {}.", printable(seen.longest.kernel), seen.option),
                        "Take " + seen.option + " out of the build's options, unless you are debugging.",
                        facts("option", seen.option)});
}

FindingWords ProgramWording::operator()(const evidence::RegisterSpill& seen) const {
  return with_launches(
      seen.longest,
      {"A kernel's variables don't fit in registers",
       fmt::format(
           "Each work-item of {} has {} of private memory, which a GPU keeps in its slow global memory.",
           printable(seen.longest.kernel), format_bytes(static_cast<double>(seen.private_bytes))),
       "Give each work-item less to hold, index private arrays only with constants or in unrolled loops, or "
       "move large ones to local memory.",
       facts("private_bytes", as_count(static_cast<double>(seen.private_bytes)))});
}

FindingWords ProgramWording::operator()(const evidence::PoorWorkSize& seen) const {
  const std::string kernel = printable(seen.longest.kernel);
  const std::string global = format_sides(seen.size.global);
  const DeviceInfo& device = recording_.devices[seen.longest.device];
  const std::string group = format_count(static_cast<std::int64_t>(seen.group), "work-item");
  FindingWords words{
      global + " leaves the driver only tiny groups",
      fmt::format("{} has a global size of {} and no local size. A group must divide that, so the driver's "
                  "can have had at most {}.",
                  kernel, global, group),
      "Round the global size up to a multiple of 64 or more, and pass the true size as an argument.",
      facts("cause", word(seen.cause), "global", global, "local",
            seen.size.local.empty() ? "" : format_sides(seen.size.local), "group_size",
            static_cast<std::int64_t>(seen.group), "groups", static_cast<std::int64_t>(seen.groups),
            "preferred_multiple", std::int64_t{seen.lanes}, "compute_units",
            std::int64_t{device.compute_units}),
      "The kernel must then return at once for the indexes past the true size."};
  if (seen.cause == evidence::PoorWorkSize::Cause::idle_lanes) {
    words.title = "Groups of " + std::to_string(seen.group) + " leave most lanes idle";
    words.message = fmt::format("{} has groups of {}, where {} prefers multiples of {}.", kernel, group,
                                name(seen.longest.device), seen.lanes);
    words.advice = "Use a local size of 64 or more, and round the global size up to a multiple of it.";
    words.condition =
        "The kernel must not count on its group's size, and must return at once for the indexes past the "
        "true size.";
  } else if (seen.cause == evidence::PoorWorkSize::Cause::few_groups) {
    words.title = "Too few groups to fill the device";
    words.message = fmt::format(
        "{} has a global size of {}, which gives work to at most {} of the {} compute units of {}.", kernel,
        global, seen.groups, device.compute_units, name(seen.longest.device));
    words.advice = "Spread the work over more work-items and groups, with a shorter loop in each.";
    words.condition = "Groups can't wait for each other, so a result that they share needs a second kernel.";
  }
  return with_launches(seen.longest, words);
}

FindingWords ProgramWording::with_launches(const evidence::AlikeLaunches& launches,
                                           FindingWords words) const {
  words.message += fmt::format(
      " It ran {}, for {} in all{}.", how_often(launches.count), format_duration(launches.time),
      finding_.cost > launches.time
          ? ", and other launches with such a fault took " + format_duration(finding_.cost - launches.time)
          : "");
  words.evidence.splice(words.evidence.begin(),
                        facts("device", id(launches.device), "kernel", launches.kernel, "launches",
                              launches.count, "compute_ns", launches.time));
  return words;
}

}  // namespace cltare
