#include "core/report/program_wording.h"

#include <fmt/format.h>

#include "core/analysis/findings/remedies.h"
#include "core/model/result_code.h"
#include "core/model/text.h"
#include "core/report/answer.h"
#include "core/report/finding_facts.h"
#include "core/report/site_words.h"

namespace cltare {
namespace {

using namespace evidence;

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

std::string describe_stretch(const SiteTable& sites, const HostBound& seen) {
  if (seen.count == 0) return "";
  if (seen.cause == HostBound::Cause::many_calls) {
    return fmt::format(" The longest part leads up to the {} at {}: {} for each.",
                       format_count(seen.count, "call"), site_name(sites, seen.to),
                       format_duration(seen.time / seen.count));
  }
  const std::string from = seen.from != SiteId{} ? site_name(sites, seen.from) : "the start";
  const std::string to = seen.to != SiteId{} ? site_name(sites, seen.to) : "the end";
  return fmt::format(
      " The longest part lies between {} and {}: {}{}{}.", from, to, format_duration(seen.time / seen.count),
      seen.count > 1 ? ", " + how_often(seen.count) : "",
      seen.cause == HostBound::Cause::asleep ? ", in which the thread sleeps or is blocked" : "");
}

}  // namespace

FindingWords ProgramWording::operator()(const FailedCall& seen) const {
  return {seen.failed_in_command ? "A command failed" : "A call failed",
          fmt::format("{}{}{} failed {} with {}.", seen.failed_in_command ? "The command of " : "",
                      printable(seen.function), seen.kernel.empty() ? "" : " for " + printable(seen.kernel),
                      how_often(seen.count), describe_result(seen.result)),
          advice_for_result(ResultCode{seen.result}),
          facts("call", seen.function, "kernel", seen.kernel, "result", seen.result, "in_command",
                seen.failed_in_command, "count", seen.count)};
}

FindingWords ProgramWording::operator()(const RepeatedBuild& seen) const {
  return {"The same program is built again",
          fmt::format("{} had the same source, options and devices as an earlier one, and took {}.",
                      format_count(seen.repeats, "build"), format_duration(finding_.cost)),
          "Build each program once, and keep it and its context for as long as you use its kernels.",
          facts("builds", seen.repeats)};
}

FindingWords ProgramWording::operator()(const ProgramSlowingDown& seen) const {
  const auto& [count, early, late] = seen.trend;
  const bool is_kernel = !seen.kernel.empty();
  return {
      is_kernel ? "The same launch gets slower" : "The iterations get slower",
      fmt::format(
          "{} went from {} to {}, which is {}. That set in at about number {} of {}, {} into the run.",
          is_kernel ? "At one work size, the launches of " + printable(seen.kernel) : "The loop's iterations",
          format_duration(early), format_duration(late), describe_change(early, late), seen.onset, count,
          format_duration(seen.onset_time)),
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

FindingWords ProgramWording::operator()(const SpinningThread& seen) const {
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

FindingWords ProgramWording::operator()(const SyncEveryLaunch& seen) const {
  return {
      "The program waits after every launch",
      fmt::format("The program waited after {} of its {} launches on {}, and read nothing back before the "
                  "next. {} {}, or {} a launch.",
                  seen.waits, seen.launches, name(seen.device),
                  seen.is_estimate ? "The short waits took" : "Those round trips left the device idle for",
                  format_duration(finding_.cost), format_duration(finding_.cost / seen.waits)),
      "Enqueue the launches one after the other and wait once, where you need the result. An in-order "
      "queue keeps their order.",
      facts("device", id(seen.device), "launches", seen.launches, "waits", seen.waits, "estimated",
            seen.is_estimate),
      seen.has_other_threads
          ? "Keep a wait that another thread counts on, or after which your code uses mapped memory."
          : "Keep a wait after which your code uses mapped memory or reads a clock."};
}

FindingWords ProgramWording::operator()(const SerialisedDevices& seen) const {
  return {"The devices take turns",
          fmt::format("{} computed for {} and {} for {}, but {}.", name(seen.busiest),
                      format_duration(seen.busiest_compute), name(seen.other),
                      format_duration(seen.other_compute),
                      seen.together > 0 ? "at the same time for only " + format_duration(seen.together)
                                        : "never at the same time"),
          "If their work is independent, enqueue and flush on both devices before you wait for either, and "
          "use no blocking call between.",
          facts("device", id(seen.busiest), "other_device", id(seen.other), "compute_ns",
                seen.busiest_compute, "other_compute_ns", seen.other_compute, "together_ns", seen.together)};
}

FindingWords ProgramWording::operator()(const RepeatedAllocation& seen) const {
  return {
      "Buffers are made again and again",
      fmt::format("{} buffers were made in place of ones just released, {} of them of {}. That took {}{}.",
                  seen.repeats, seen.of_that_size == seen.repeats ? "all" : std::to_string(seen.of_that_size),
                  format_bytes(static_cast<double>(seen.commonest_bytes)), format_duration(finding_.cost),
                  seen.first_touch > 0 ? ", of which an inferred " + format_duration(seen.first_touch) +
                                             " hides in the commands that first touch their memory"
                                       : ""),
      is_python(sites_, finding_.site())
          ? "Make the arrays once and update them in place, since each array expression makes new ones. Or "
            "give them a memory pool, which their temporaries then use too."
          : "Make the buffers once, before the loop, and reuse them.",
      facts("buffers", seen.repeats, "bytes", static_cast<std::int64_t>(seen.commonest_bytes),
            "buffers_of_that_size", seen.of_that_size, "first_touch_ns", seen.first_touch),
      "A buffer that is reused still holds the old data, so clear it if a kernel counts on zeros."};
}

FindingWords ProgramWording::operator()(const Leak& seen) const {
  return {fmt::format("The program leaks {}s", word(seen.object)),
          fmt::format("The number of live {}s grew throughout the run, and {} were never released.",
                      word(seen.object), seen.unreleased),
          fmt::format("Call {} for each one that you are done with{}.", release_function(seen.object),
                      seen.object == ObjectKind::event ? ", or ask for no event" : ""),
          facts("object", word(seen.object), "unreleased", seen.unreleased)};
}

FindingWords ProgramWording::operator()(const HostBound& seen) const {
  struct Texts {
    const char* title;
    const char* advice;
    const char* condition;
  };
  constexpr std::array<Texts, 4> by_cause{
      {{"The device idles while the program sleeps",
        "Remove the sleep, and wait for the device with clFinish or clWaitForEvents, which return as soon as "
        "it is done.",
        "If the thread waits there for a file, the network or another thread, have another thread fetch that "
        "ahead instead."},
       {"The device idles while your code runs",
        "Enqueue and flush the next step before you do this work, and wait afterwards, so that the two "
        "overlap.",
        "That is safe only if the next step doesn't need the result of this work. Give it other host memory "
        "than the step that is under way."},
       {"The device waits for your own code",
        "Speed that code up with the help of a CPU profiler, or move its work into a kernel.", ""},
       {"The program is slow to make its many calls",
        "Make fewer calls: join a chain of small operations into one kernel, and take what doesn't change "
        "out of the loop.",
        ""}}};
  const Texts& texts = by_cause.at(static_cast<std::size_t>(seen.cause));
  return {texts.title,
          fmt::format("No device had work for {} ({}) of {}, while the program was outside OpenCL.{}",
                      format_duration(seen.idle), format_percent(fraction(seen.idle, seen.span)),
                      format_duration(seen.span), describe_stretch(sites_, seen)),
          texts.advice,
          facts("cause", word(seen.cause), "span_ns", seen.span, "idle_ns", seen.idle, "from",
                site_name(sites_, seen.from), "to", site_name(sites_, seen.to), "count", seen.count,
                "own_code_ns", seen.time, "asleep_ns", seen.asleep),
          texts.condition};
}

FindingWords ProgramWording::operator()(const SmallTransfers& seen) const {
  const std::string each = format_bytes(seen.bytes / static_cast<double>(seen.count));
  const std::string transfers = format_count(seen.count, seen.is_upload ? "write" : "read") + " of " + each;
  const std::string others = finding_.cost > seen.time ? " The same at other lines took " +
                                                             format_duration(finding_.cost - seen.time) + "."
                                                       : "";
  FindingWords words{
      transfers + " are nearly all fixed cost",
      fmt::format("{} took {}, or {} each. At that size the time goes to the command, not to its bytes.{}",
                  transfers, format_duration(seen.time), format_duration(seen.time / seen.count), others),
      seen.is_upload ? "Gather the pieces on the host and send them in one write. clEnqueueWriteBufferRect "
                       "takes rows that lie apart."
                     : "Fetch all the pieces in one read, and pick them apart on the host. "
                       "clEnqueueReadBufferRect takes rows that lie apart.",
      facts("direction", word(seen.is_upload ? Category::upload : Category::download), "count", seen.count,
            "bytes", as_count(seen.bytes), "each_iteration", seen.is_each_iteration),
      seen.is_upload ? "" : "That needs you to know what to read before the first piece has arrived."};
  if (!seen.is_each_iteration) return words;
  words.title = fmt::format("Each iteration waits to {} {}", seen.is_upload ? "write" : "read", each);
  words.message =
      fmt::format("Each of {} blocked until the device had run empty, and those round trips took {}.{}",
                  transfers, format_duration(seen.time), others);
  words.advice =
      seen.is_upload
          ? "Pass the values as a kernel's argument, or upload those of all iterations before the loop."
          : "Read it only in every 20th iteration, or keep each iteration's value in a buffer and read them "
            "together.";
  words.condition = seen.is_upload
                        ? ""
                        : "That is safe only if the next iteration doesn't need the value, as with a check "
                          "for convergence. If it does, let the next kernel take it from the buffer.";
  return words;
}

FindingWords ProgramWording::operator()(const RepeatedTransfer& seen) const {
  const std::string bytes = format_bytes(static_cast<double>(seen.bytes));
  const std::string proof = fmt::format(
      " That is inferred from the {} that were compared, which are spread over the run. The needless "
      "transfers took {}.",
      seen.compared, format_duration(finding_.cost));
  const auto evidence = facts("round_trip", seen.is_round_trip, "count", seen.count, "compared",
                              seen.compared, "bytes", as_count(static_cast<double>(seen.bytes)));
  if (seen.is_round_trip) {
    return {bytes + " is read back only to be sent again",
            fmt::format("{} was read back and then sent again unchanged, {}.{}", bytes, how_often(seen.count),
                        proof),
            "Leave the data on the device, and give that buffer to the next kernel.", evidence,
            "Keep the read if your code looks at the data. If a kernel overwrites the buffer meanwhile, save "
            "it with clEnqueueCopyBuffer."};
  }
  return {
      fmt::format("The same {} is sent {}", bytes, how_often(seen.count)),
      fmt::format("The same {} went {} {}.{}", bytes,
                  seen.makes_buffers ? "into a new buffer" : "to the device", how_often(seen.count), proof),
      "Upload it once, before the loop, into a buffer that you keep for it.", evidence,
      "If a kernel changes that buffer, restore it on the device, with clEnqueueCopyBuffer or "
      "clEnqueueFillBuffer."};
}

FindingWords ProgramWording::operator()(const SlowBuild& seen) const {
  const char* second_run = "Whether a second run will be spared it is not known: run it again to see.";
  if (seen.is_cached == true)
    second_run = "The driver wrote to its cache meanwhile, so a second run should be spared it.";
  if (seen.is_cached == false)
    second_run =
        "No driver added to a cache that cltare knows, so a second run will probably not be spared it.";
  const char* advice =
      "Save the binary that clGetProgramInfo gives, and in later runs load it with "
      "clCreateProgramWithBinary. Build only the kernels that you use.";
  if (seen.is_from_binaries)
    advice = "The driver compiles even these binaries, so see that its cache is turned on, and large enough.";
  if (seen.is_cached == true)
    advice =
        "Keep the driver's cache between runs, which a container or a CI job may not do. Or save the binary "
        "that clGetProgramInfo gives, and load that.";
  return {fmt::format("Compiling takes {} of the run", format_percent(fraction(finding_.cost, seen.wall))),
          fmt::format("{} took {} of the run's {}. {}", format_count(seen.builds, "build"),
                      format_duration(finding_.cost), format_duration(seen.wall), second_run),
          advice,
          facts("builds", seen.builds, "longest_ns", seen.longest, "wall_ns", seen.wall, "cached",
                seen.is_cached),
          "That holds only while the source, the options, the device and the driver stay the same. Pass "
          "values that change as arguments."};
}

FindingWords ProgramWording::operator()(const RepeatedKernel& seen) const {
  return {
      "The same kernel is made again and again",
      fmt::format(
          "clCreateKernel made a kernel that the thread had made before {}, most often {}, and that took {}.",
          how_often(seen.repeats), printable(seen.kernel), format_duration(finding_.cost)),
      "Make each kernel once, before the loop, and only set its arguments inside. In PyOpenCL, each use of "
      "program.name makes a new one.",
      facts("kernel", seen.kernel, "repeats", seen.repeats),
      recording_.threads.size() > 1
          ? "Keep one for each thread, since threads can't share a kernel's arguments."
          : ""};
}

FindingWords ProgramWording::operator()(const PartialTiming& seen) const {
  const Category largest =
      std::ranges::max(all_categories, {}, [&](Category category) { return seen.rest[category]; });
  const std::string both =
      fmt::format("Your events say {}; the other {} is {}", format_duration(seen.covered),
                  format_duration(seen.rest.wall()), describe_parts(seen.rest));
  return {"Your events say " + format_duration(seen.covered) + " of " +
              format_duration(seen.covered + seen.rest.wall()),
          fmt::format("{}. That is {}. The program read the timestamps of {}.", both,
                      seen.is_whole_run ? "over the whole run" : "from the first command to the last",
                      format_count(seen.commands, "command")),
          largest == Category::compute
              ? "An event times only its own command. Ask for one from each launch and add them up, or put a "
                "clock around the whole loop and its last wait."
              : "An event leaves out all but its own command's run. Put a clock around the whole loop and "
                "its last wait too.",
          facts("commands", seen.commands, "events_ns", seen.covered, "other_ns", seen.rest.wall(),
                "other_compute_ns", seen.rest[Category::compute], "cause", word(largest), "whole_run",
                seen.is_whole_run)};
}

}  // namespace cltare
