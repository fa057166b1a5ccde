#include "core/report/program_summary.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "core/model/result_code.h"
#include "core/model/text.h"
#include "core/report/site_words.h"

namespace cltare {
namespace {

/// What a driver charges for a command's event and timestamps. docs/tracing.md has the measurements.
Nanos price_of_profiling(const DeviceInfo& device) {
  return device.vendor_id == nvidia_vendor ? 8 * microsecond : 0;
}

std::int64_t commands_without_end(const Recording& recording, const CallIndex& calls) {
  return std::ranges::count_if(calls.all(), [&](const Call& call) {
    const Command* command = calls.command_of(call);
    // The layer leaves the old kind of marker alone.
    return command != nullptr && call.result == 0 && command->ended_by == 0 &&
           recording.function(call).id != ApiFunction::clEnqueueMarker;
  });
}

/// Those that ended, but whose timestamps were missing or false on a device that has good ones.
std::int64_t commands_without_times(const Recording& recording, const Timing& timing) {
  return std::ranges::count_if(recording.commands, [&](const Command& command) {
    const DeviceIndex device = recording.device_of(command.queue);
    return timing.placed_index(command) == no_index && command.ended_by != 0 && command.status == 0 &&
           !may_lack_timestamps(command.kind) && device != no_device &&
           timing.devices[device].timer == Timer::device;
  });
}

/// How many threads were making calls at once, on average. Their costs don't add up.
double threads_at_once(const Recording& recording) {
  std::vector<Interval> lives(recording.threads.size() + 1);
  for (const Call& call : recording.calls) {
    Interval& life =
        lives[recording.thread(call.thread) != nullptr ? static_cast<std::size_t>(call.thread) : 0];
    life = hull(life, call.span());
  }
  const Nanos all = std::accumulate(lives.begin(), lives.end(), Interval{}, hull).length();
  double threads = 0;
  for (const Interval& life : lives) threads += fraction(life.length(), all);
  return std::max(threads, 1.0);
}

void add_notes_on_timing(const AnalysedRun& run, std::vector<std::string>& notes) {
  const auto& [recording, analysis] = run;
  const Budget& total = analysis.total.overall;
  if (recording.run->start != Start::cold && total.inferred(Category::compile) == 0) {
    notes.emplace_back(
        "The driver's caches were left as they were, so compiling that an earlier run has done would not "
        "show. "
        "Trace with empty caches (--cold) to see it.");
  }
  for (DeviceIndex device = 0; device < recording.devices.size(); ++device) {
    if (recording.devices[device].platform == rusticl_platform &&
        analysis.timing.devices[device].timer == Timer::device) {
      notes.push_back(
          "Profiling serialises Rusticl's queue: on " + recording.device_name(device) +
          " it waits for each command before it submits the next, so launches cost more than untraced.");
    }
  }
  if (recording.has_called(ApiFunction::clEnqueueCommandBufferKHR))
    notes.emplace_back(
        "A command buffer is timed as a whole, with any copies in it, since its commands have no events.");
  if (const Nanos late = total.inferred(Category::upload); late > 0) {
    notes.push_back(
        "An inferred " + format_duration(late) +
        " of upload hides in launches: the driver moves a buffer's data only when that is first used.");
  }
  if (const std::int64_t count = commands_without_times(recording, analysis.timing); count > 0)
    notes.push_back(format_count(count, "command") +
                    " had missing or false timestamps, and may show as wait.");
  if (const std::int64_t count = commands_without_end(recording, analysis.timing.calls); count > 0) {
    notes.push_back(format_count(count, "command") +
                    " had not been seen to end when the recording did. Any time that they ran counts as own "
                    "code or wait.");
  }
}

}  // namespace

std::string why_no_kernel_ran(const AnalysedRun& run) {
  if (std::ranges::any_of(run.analysis.kernels, [](const Total& kernel) { return kernel.count > 0; }))
    return "";
  const Call* failed = first_failure(run);
  if (failed == nullptr)
    return run.analysis.calls.empty() ? "No OpenCL call was seen" : "No OpenCL call failed";
  return fmt::format("The first call that failed was {}, with {}",
                     printable(run.recording.name(failed->name)), describe_result(failed->result));
}

Nanos estimated_tracing_cost(const AnalysedRun& run) {
  const Recording& recording = run.recording;
  double cost = 0;
  for (const Call& call : recording.calls) {
    // A program that polls an event is waiting anyway, and only asks less often.
    const bool waits = recording.function(call).id == ApiFunction::clGetEventInfo;
    cost += static_cast<double>(waits ? 1 : recording.count_of(call)) *
            static_cast<double>(recording.program()->cost_per_call);
  }
  if (recording.heartbeat) cost += static_cast<double>(recording.heartbeat->own_time);
  cost /= threads_at_once(recording);
  for (const Command& command : recording.commands) {
    const DeviceIndex device = recording.device_of(command.queue);
    if (device == no_device || recording.program()->is_calls_only) continue;
    if (!recording.queue(command.queue)->was_profiled)
      cost += static_cast<double>(price_of_profiling(recording.devices[device]));
  }
  return static_cast<Nanos>(std::min(cost, static_cast<double>(run.analysis.total.overall.wall())));
}

std::vector<std::string> program_notes(const Recording& recording, const Analysis& analysis) {
  const Program& program = *recording.program();
  const std::span calls = analysis.timing.calls.all();
  std::vector<std::string> notes;
  if (calls.empty()) return notes;
  notes = notes_on_sites({recording, analysis});
  if (program.is_calls_only) {
    notes.emplace_back("Only calls were recorded, so the devices' work shows as wait.");
  } else {
    add_notes_on_timing({recording, analysis}, notes);
  }
  if (program.stood_in_for.empty() && program.records_after == 0) {
    notes.push_back("Loading the drivers was not measured: it is part of the " +
                    format_duration(Interval{analysis.total.span.begin, calls.front().begin}.length()) +
                    " before the first call, which counts as own code.");
  }
  const Nanos cost = estimated_tracing_cost({recording, analysis});
  const double share = fraction(cost, analysis.total.overall.wall());
  notes.push_back(fmt::format("Tracing slowed the program by an estimated {} ({}){}.", format_duration(cost),
                              format_percent(share),
                              share > 0.05 && !program.is_calls_only && !recording.commands.empty()
                                  ? "; recording only calls (--calls-only) costs less"
                                  : ""));
  return notes;
}

}  // namespace cltare
