// The words for findings about devices and threads that wait.
#include "core/report/answer.h"
#include "core/report/sample_words.h"
#include "core/report/site_words.h"
#include "core/report/wording.h"

namespace cltare {
namespace {

using evidence::HostBound;

std::string describe_stretch(const SiteTable& sites, const HostBound& seen) {
  if (seen.count == 0) return "";
  if (seen.cause == HostBound::Cause::many_calls) {
    return fmt::format(" The longest part leads up to the {} at {}: {} for each.",
                       format_count(seen.count, "call"), site_name(sites, seen.to),
                       format_duration(seen.time / seen.count));
  }
  std::string reason;
  if (seen.cause == HostBound::Cause::asleep)
    reason = seen.waits_for ? ", in which the thread sleeps" : ", in which the thread sleeps or is blocked";
  if (seen.cause == HostBound::Cause::input)
    reason = ", in which the thread seems to wait for input, another thread or a free core";
  if (seen.cause == HostBound::Cause::input && seen.waits_for > Sample::State::sleep)
    reason = seen.waits_for == Sample::State::lock
                 ? ", in which the thread waits for another thread"
                 : ", in which the thread waits for a file, a pipe, the network or a process";
  if (seen.cause == HostBound::Cause::paced)
    reason = ", in which the thread sleeps until the next beat, which is inferred from its steady period";
  const std::string from = seen.from != SiteId{} ? site_name(sites, seen.from) : "the start";
  const std::string to = seen.to != SiteId{} ? site_name(sites, seen.to) : "the end";
  return fmt::format(
      " The longest part lies between {}: {}{}{}.", from == to ? "two calls at " + from : from + " and " + to,
      format_duration(seen.time / seen.count), seen.count > 1 ? ", " + how_often(seen.count) : "", reason);
}

std::string describe_headroom(const HostBound& seen) {
  if (seen.period == 0) return "";
  return fmt::format(" Of each {}, {} ({}) are to spare.", format_duration(seen.period),
                     format_duration(seen.headroom), format_percent(fraction(seen.headroom, seen.period)));
}

/// " Of the whole run, 62% is compare_results (check.c:31), after the last kernel."
std::string describe_functions(const SiteTable& sites, const HostBound& seen, Nanos wall) {
  constexpr auto times =
      word_list("", ", before the first kernel", ", after the last kernel", ", importing modules");
  std::vector<std::string> parts;
  for (const auto& [site, time, when, is_helpers] : seen.functions) {
    const bool is_like_next =
        parts.size() + 1 < seen.functions.size() && seen.functions[parts.size() + 1].when == when;
    const bool has_line = sites[site].frame->line > 0;
    parts.push_back(fmt::format(
        "{} is {}{}{}{}", format_percent(fraction(time, wall)),
        site != SiteId{} ? function_label(sites, site) : "time in the system, at a line that was not seen",
        has_line ? " (" + site_name(sites, site) + ")" : "",
        is_helpers ? " in another thread or process" : "",
        is_like_next ? "" : times.at(static_cast<std::size_t>(when))));
  }
  if (parts.size() > 1) parts.back().insert(0, "and ");
  return parts.empty() ? "" : "Of the whole run, " + join(parts, ", ") + ". ";
}

bool is_short_name(const std::string& name) {
  return !name.empty() && name.find(' ') == std::string::npos && name.size() < 30;
}

RemedyWords for_own_code(const SiteTable& sites, const HostBound& seen) {
  RemedyWords remedy{"Speed up your own code",
                     "Make that code do less, spread it over the cores, or move its work into a kernel."};
  if (seen.functions.empty()) return remedy;
  const auto& first = seen.functions.front();
  const std::string name = function_label(sites, first.site);
  if (is_short_name(name)) remedy.action = "Speed up " + name;
  if (first.when == HostBound::Function::When::after_kernels)
    remedy.advice += " If it only checks the result, leave it out of the runs that you time.";
  if (first.when == HostBound::Function::When::before_kernels)
    remedy.advice += " If it makes the same data in each run, store that once and load it.";
  if (first.when == HostBound::Function::When::importing)
    remedy = {"Import less", "Import a large module only where it is needed, or do more work in one run."};
  return remedy;
}

}  // namespace

FindingWords Wording::operator()(const HostBound& seen) const {
  constexpr auto titles =
      word_list("The device idles while the program sleeps", "The device idles while your code runs",
                "The device waits for your own code", "The program is slow to make its many calls",
                "The loop keeps a steady pace", "The program waits for its input");
  RemedyWords remedy = for_own_code(sites_, seen);
  const bool is_named = !seen.functions.empty();
  const HostBound::Function first = is_named ? seen.functions.front() : HostBound::Function{};
  const std::string name = function_label(sites_, first.site);
  // A single stretch says nothing that its functions don't.
  const bool tells_more = !is_named || seen.count > 1 || seen.cause != HostBound::Cause::own_work;
  if (advises(Remedy::step_on_device)) {
    remedy = for_host_step();
  } else if (advises(Remedy::remove_sleep)) {
    remedy = {"Wait, don't sleep",
              "Remove the sleep, and wait for the device with clFinish or clWaitForEvents, which return as "
              "soon as it is done.",
              "no_sleep",
              "That is safe only if the sleep isn't there to keep a pace, or to wait for something outside "
              "OpenCL."};
  } else if (advises(Remedy::overlap)) {
    remedy = {"Keep the device busy",
              "Enqueue and flush the next step before you do this work, and wait afterwards, so that the two "
              "overlap. Give each step that is under way host memory of its own.",
              "overlap",
              finding_.doubt == Hazard::host_looks
                  ? "That is safe only if nothing that the next step uploads or passes to a kernel is worked "
                    "out from this step's result, by any of your code. If it is, as in an iterative method, "
                    "keep the order and speed up " +
                        (is_short_name(name) ? name : "that code") + "."
                  : ""};
  } else if (advises(Remedy::fewer_calls)) {
    remedy = {"Make fewer calls",
              "Make fewer calls: join a chain of small operations into one kernel, and take what doesn't "
              "change out of the loop.",
              "one_kernel", "Kernels can be joined only where each work-item needs no other one's result."};
  } else if (seen.cause == HostBound::Cause::paced) {
    remedy = {fmt::format("It keeps its pace, with {} to spare",
                          format_percent(fraction(seen.headroom, seen.period))),
              "Keep the sleep. Faster work would add to that headroom, and not end the run sooner."};
  } else if (seen.cause == HostBound::Cause::input) {
    remedy = {"It waits for input",
              "That is no sleep to remove. Get the input sooner, or give the device work that doesn't need "
              "it, and flush, before you wait."};
  }
  const bool is_title =
      is_short_name(name) && !advises(Remedy::speed_up_own_code) &&
      (seen.cause == HostBound::Cause::own_work || seen.cause == HostBound::Cause::taking_turns);
  return {is_title ? "The device idles while " + name + " runs"
                   : std::string(titles.at(static_cast<std::size_t>(seen.cause))),
          fmt::format("{}No device had work for {} ({}) of {}, while the program was outside OpenCL.{}{}",
                      describe_functions(sites_, seen, wall_), format_duration(seen.idle),
                      format_percent(fraction(seen.idle, seen.span)), format_duration(seen.span),
                      tells_more ? describe_stretch(sites_, seen) : "", describe_headroom(seen)),
          facts("cause", word(seen.cause), "span_ns", seen.span, "idle_ns", seen.idle, "from",
                site_name(sites_, seen.from), "to", site_name(sites_, seen.to), "count", seen.count,
                "own_code_ns", seen.time, "asleep_ns", seen.asleep, "period_ns",
                seen.period > 0 ? std::optional(seen.period) : std::nullopt, "headroom_ns",
                seen.period > 0 ? std::optional(seen.headroom) : std::nullopt, "function",
                printable(sites_.function_name(first.site)), "function_ns",
                is_named ? std::optional(first.time) : std::nullopt, "share",
                is_named ? std::optional(fraction(first.time, wall_)) : std::nullopt),
          remedy};
}

FindingWords Wording::operator()(const evidence::SyncEveryLaunch& seen) const {
  return {
      "The program waits after every launch",
      fmt::format("The program waited after {} of its {} launches on {}, and read nothing back before the "
                  "next. {} {}.",
                  seen.waits, seen.launches, name(seen.device),
                  seen.is_estimate ? "The short waits took" : "Those round trips left the device idle for",
                  cost()),
      facts("device", id(seen.device), "launches", seen.launches, "waits", seen.waits, "estimated",
            seen.is_estimate),
      {"Wait once for many launches",
       "Enqueue the launches one after the other, and wait once, where you need the result or read a clock. "
       "An in-order queue keeps their order.",
       "wait_once"}};
}

FindingWords Wording::operator()(const evidence::LateFlush& seen) const {
  return {
      "Commands wait for a flush",
      fmt::format(
          "{} stood idle for {} while {} lay in a queue that nothing had flushed. The longest delay was {}.",
          name(seen.device), cost(), format_count(seen.commands, "command"),
          format_duration(seen.longest_delay)),
      facts("device", id(seen.device), "commands", seen.commands, "longest_ns", seen.longest_delay),
      {"Flush after enqueueing",
       "Call clFlush after enqueueing, before the host turns to other work, so that the two overlap.",
       "flush"}};
}

FindingWords Wording::operator()(const evidence::SerialisedDevices& seen) const {
  return {
      "The devices take turns",
      fmt::format("{} computed for {} and {} for {}, but {}.", name(seen.busiest),
                  format_duration(seen.busiest_compute), name(seen.other),
                  format_duration(seen.other_compute),
                  seen.together > 0 ? "at the same time for only " + format_duration(seen.together)
                                    : "never at the same time"),
      facts("device", id(seen.busiest), "other_device", id(seen.other), "compute_ns", seen.busiest_compute,
            "other_compute_ns", seen.other_compute, "together_ns", seen.together),
      {"Start both devices, then wait",
       "Enqueue and flush on both devices before you wait for either, and use no blocking call between.",
       "both_devices",
       finding_.doubt == Hazard::host_looks ? "That is safe only if neither needs the other's result." : ""}};
}

FindingWords Wording::operator()(const evidence::BusyWait& seen) const {
  std::string subject = "Inside " + printable(seen.function) + ", the driver";
  if (seen.polls > 0)
    subject = fmt::format("Asking {} {} times without a pause", printable(seen.function), seen.polls);
  if (seen.device != no_device) subject = "The thread that waits for " + name(seen.device);
  RemedyWords remedy{"Leave a core for waiting",
                     "Leave that thread a core of its own. Or flush the queue, and then poll the event's "
                     "status with a sleep in between.",
                     "poll_and_sleep"};
  if (is_job_ && seen.cores > 1 && recording_.devices[seen.processor].can_limit_cores)
    remedy.change = {.cores = static_cast<std::uint32_t>(seen.cores - 1)};
  if (seen.polls > 0)
    remedy = {"Wait, don't poll",
              "Wait with clWaitForEvents or clFinish. Or call clFlush first, and sleep between two polls.",
              "no_polling"};
  return {seen.polls > 0 ? "Polling keeps a core busy" : "A waiting thread keeps a core busy",
          fmt::format("{} used at least {} of CPU time in {} of waiting ({}){}.", subject,
                      format_duration(seen.cpu_time), format_duration(seen.blocked),
                      format_percent(fraction(seen.cpu_time, seen.blocked)),
                      seen.processor != no_device
                          ? fmt::format(", on one of the {} that {} needs", format_count(seen.cores, "core"),
                                        name(seen.processor))
                          : ""),
          facts("device", id(seen.device), "processor", id(seen.processor), "cores", seen.cores, "call",
                seen.function, "polls", seen.polls, "blocked_ns", seen.blocked, "cpu_ns", seen.cpu_time),
          remedy};
}

FindingWords Wording::operator()(const evidence::PartialTiming& seen) const {
  const Category largest = seen.rest.largest();
  return {
      "Your events say " + format_duration(seen.covered) + " of " +
          format_duration(seen.covered + seen.rest.wall()),
      fmt::format(
          "Your events say {}; the other {} is {}. That is {}. The program read the timestamps of {}.",
          format_duration(seen.covered), format_duration(seen.rest.wall()), describe_parts(seen.rest),
          seen.is_whole_run ? "over the whole run" : "from the first command to the last",
          format_count(seen.commands, "command")),
      facts("commands", seen.commands, "events_ns", seen.covered, "other_ns", seen.rest.wall(),
            "other_compute_ns", seen.rest[Category::compute], "cause", word(largest), "whole_run",
            seen.is_whole_run),
      {"Time all of the work",
       largest == Category::compute ? "An event times only its own command. Ask for one from each launch and "
                                      "add them up, or put a clock around the whole loop and its last wait."
                                    : "An event leaves out all but its own command's run. Put a clock "
                                      "around the whole loop and its last wait too.",
       "clock"}};
}

}  // namespace cltare
