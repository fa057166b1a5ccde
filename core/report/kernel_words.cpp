// The words for findings about kernels.
#include "core/report/answer.h"
#include "core/report/site_words.h"
#include "core/report/table.h"
#include "core/report/wording.h"
#include "core/workload/description.h"

namespace cltare {

FindingWords Wording::with_launches(const evidence::AlikeLaunches& launches, FindingWords words) const {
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

FindingWords Wording::operator()(const evidence::KernelBound& seen) const {
  const std::string kernel = printable(seen.longest.kernel);
  const double share = std::min(fraction(seen.longest.time, seen.wall), 1.0);
  FindingWords words = with_launches(
      seen.longest, {fmt::format("{} takes {} of the run", shortened(kernel, 48), format_percent(share)),
                     fmt::format("Kernels computed for {} ({}) of the run, and {} the longest.",
                                 format_duration(seen.all_kernels),
                                 format_percent(fraction(seen.all_kernels, seen.wall)), kernel),
                     facts("share", share, "launch", seen.launch, "launch_ns", seen.launch_time),
                     {"Look into the kernel " + shortened(kernel, 32),
                      "A trace can't see inside a kernel, so this doesn't say that it could be faster. The "
                      "usual causes are neighbouring work-items that use distant addresses, costly functions "
                      "such as pow, double precision, and atomics on one address."}});
  if (seen.launch) {
    std::vector<std::string> command{
        "cltare", "capture", "--kernel", seen.longest.kernel, "--launch", std::to_string(*seen.launch), "--"};
    std::ranges::copy(recording_.program()->arguments, std::back_inserter(command));
    words.remedy.command = format_command_line({command});
    words.remedy.advice =
        "A trace can't see inside a kernel, so this doesn't say that it could be faster. To find out, "
        "capture that launch, and try changes on it with `cltare inspect`.";
  }
  if (seen.launch && seen.longest.count > 1)
    words.message += fmt::format(" A typical costly launch is number {}, which took {}.", *seen.launch,
                                 format_duration(seen.launch_time));
  return words;
}

FindingWords Wording::operator()(const evidence::UnusedDevice& seen) const {
  const DeviceInfo& stronger = recording_.offered_devices[seen.stronger];
  const std::string other = short_name(stronger, recording_.offered_devices);
  return {other + " stands idle",
          fmt::format("Kernels computed for {} of the run's {} on {}, while {} had no work. Going by its "
                      "compute units and its clock, its peak is roughly {:.0f} times as high.",
                      cost(), format_duration(seen.wall), name(seen.used), other, std::min(seen.ratio, 1e6)),
          facts("device", id(seen.used), "unused_device", stronger.id, "compute_ns", finding_.cost,
                "peak_ratio", seen.ratio),
          {"Run it on " + other,
           fmt::format("Choose that device, on the platform {}. A program that takes the first platform gets "
                       "whichever the loader lists first.",
                       printable(stronger.platform)),
           "other_device",
           "That needs kernels with thousands of work-items, data that fits its memory, and a device that is "
           "free. Its transfers cost more."}};
}

FindingWords Wording::operator()(const evidence::BuildOptions& seen) const {
  return with_launches(
      seen.longest,
      {"Kernels are built with the optimiser off",
       fmt::format("{} was built with {}.", printable(seen.longest.kernel), seen.option),
       facts("option", seen.option),
       {"Turn the optimiser on",
        "Take " + seen.option + " out of the build's options, unless you are debugging.", "optimise"}});
}

FindingWords Wording::operator()(const evidence::RegisterSpill& seen) const {
  return with_launches(
      seen.longest,
      {"A kernel's variables don't fit in registers",
       fmt::format(
           "Each work-item of {} has {} of private memory, which a GPU keeps in its slow global memory.",
           printable(seen.longest.kernel), format_bytes(static_cast<double>(seen.private_bytes))),
       facts("private_bytes", as_count(seen.private_bytes)),
       {"Use less private memory",
        "Give each work-item less to hold, index private arrays only with constants or in unrolled loops, or "
        "move large ones to local memory.",
        "unroll"}});
}

FindingWords Wording::operator()(const evidence::PoorWorkSize& seen) const {
  const std::string kernel = printable(seen.longest.kernel);
  const std::string global = format_sides(seen.size.global);
  const DeviceInfo& device = recording_.devices[seen.longest.device];
  const std::string group = format_count(as_count(seen.group), "work-item");
  const std::string guard =
      " Pass the true size as an argument, and guard the kernel's loads and stores past it. Every work-item "
      "must still reach each barrier.";
  const char* any_size = "That is safe only if the kernel doesn't count on its global size or its group's.";
  FindingWords words{global + " leaves the driver only tiny groups",
                     fmt::format("{} has a global size of {} and no local size. A group must divide that, so "
                                 "the driver's can have had at most {}.",
                                 kernel, global, group),
                     facts("cause", word(seen.cause), "global", global, "local",
                           seen.size.local.empty() ? "" : format_sides(seen.size.local), "group_size",
                           as_count(seen.group), "groups", as_count(seen.groups), "preferred_multiple",
                           std::int64_t{seen.lanes}, "compute_units", std::int64_t{device.compute_units}),
                     {"Pad the work size", "Round the global size up to a multiple of 64 or more." + guard,
                      "pad", any_size}};
  if (advises(Remedy::larger_groups)) {
    words.title = "Groups of " + std::to_string(seen.group) + " leave most lanes idle";
    words.message = fmt::format("{} has groups of {}, where {} prefers multiples of {}.", kernel, group,
                                name(seen.longest.device), seen.lanes);
    words.remedy = {
        "Use larger groups",
        "Use a local size of 64 or more, and round the global size up to a multiple of it." + guard,
        "larger_groups", any_size};
  } else if (advises(Remedy::more_groups)) {
    words.title = "Too few groups to fill the device";
    words.message = fmt::format(
        "{} has a global size of {}, which gives work to at most {} of the {} compute units of {}.", kernel,
        global, seen.groups, device.compute_units, name(seen.longest.device));
    words.remedy = {"Use more groups",
                    "Spread the work over more work-items and groups, with a shorter loop in each.",
                    "more_groups",
                    "Groups can't wait for each other, so a result that they share needs a second kernel."};
  }
  return with_launches(seen.longest, words);
}

FindingWords Wording::operator()(const evidence::SlowingDown& seen) const {
  RemedyWords remedy{"Find what grows",
                     "Look for something that grows with each, such as a list that is searched, or objects "
                     "that are never released."};
  if (is_job_)
    remedy = {"Measure on a quiet machine",
              "Plug the machine in, let it cool and close other programs, and then measure again."};
  if (advises(Remedy::flush_denormals)) {
    remedy = {"Check for denormal numbers",
              "Look at the data: values that shrink to denormal numbers slow a CPU down, which "
              "-cl-denorms-are-zero prevents. A device that gets hot slows down too.",
              "no_denormals",
              "That holds only if the data doesn't give later launches more to do, and it turns the tiniest "
              "results into zero."};
  }
  return {seen.kernel.empty() ? "The iterations get slower" : "The same launch gets slower",
          fmt::format(
              "{} went from {} to {}, which is {}. That set in at about number {} of {}, {} into the run.",
              seen.kernel.empty()
                  ? "The iterations"
                  : "With the same work size and values, the launches of " + printable(seen.kernel),
              format_duration(seen.early), format_duration(seen.late), describe_change(seen.early, seen.late),
              seen.onset, seen.iterations, format_duration(seen.onset_time)),
          facts("iterations", seen.iterations, "early_ns", seen.early, "late_ns", seen.late, "kernel",
                seen.kernel, "onset", seen.onset, "onset_ns", seen.onset_time),
          remedy};
}

}  // namespace cltare
