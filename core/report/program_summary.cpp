#include "core/report/program_summary.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/model/result_code.h"
#include "core/model/text.h"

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

Nanos estimated_tracing_cost(const Recording& recording) {
  double cost =
      static_cast<double>(recording.calls.size()) * static_cast<double>(recording.program()->cost_per_call);
  if (recording.heartbeat) cost += static_cast<double>(recording.heartbeat->own_time);
  for (const Command& command : recording.commands) {
    const DeviceIndex device = recording.device_of(command.queue);
    if (device == no_device || recording.program()->is_calls_only) continue;
    if (!recording.queue(command.queue)->was_profiled)
      cost += static_cast<double>(price_of_profiling(recording.devices[device]));
  }
  return static_cast<Nanos>(std::min<double>(cost, latest_time));
}

std::vector<std::string> program_notes(const Recording& recording, const Analysis& analysis) {
  const Program& program = *recording.program();
  const std::span calls = analysis.timing.calls.all();
  std::vector<std::string> notes;
  if (const std::uint64_t lost = recording.lost_records(); lost > 0) {
    notes.push_back(fmt::format(
        "{} records were lost, since {}. Their time counts as own code or wait, and leaks are not looked "
        "for.",
        lost,
        recording.events() + lost > most_events
            ? fmt::format("a recording holds at most {} million calls and commands", most_events / 1'000'000)
            : "the program made them faster than they could be taken"));
  }
  if (recording.outcome && recording.heartbeat && recording.heartbeat->live_processes > 0) {
    notes.push_back(
        fmt::format("The recording ends with the program, though {} of its processes that use OpenCL ran on. "
                    "Make it wait for them.",
                    recording.heartbeat->live_processes));
  }
  if (calls.empty()) return notes;
  if (program.is_calls_only) {
    notes.emplace_back("Only calls were recorded, so the devices' work shows as wait.");
  } else if (recording.run->start != Start::cold) {
    notes.emplace_back(
        "The driver's caches were warm, so first-launch costs may be hidden. Trace with empty caches "
        "(--cold) to see them.");
  }
  if (program.stood_in_for.empty()) {
    notes.push_back("Loading the drivers was not measured: it is part of the " +
                    format_duration(Interval{analysis.total.span.begin, calls.front().begin}.length()) +
                    " before the first call, which counts as own code.");
  }
  const auto has_no_device = [&](const Command& command) {
    return recording.device_of(command.queue) == no_device;
  };
  if (const auto count = std::ranges::count_if(recording.commands, has_no_device); count > 0) {
    notes.push_back(format_count(count, "command") +
                    " went to a queue that cltare didn't see being made, and can't be timed.");
  }
  if (const std::int64_t count = commands_without_end(recording, analysis.timing.calls);
      count > 0 && !program.is_calls_only) {
    notes.push_back(format_count(count, "command") +
                    " had not been seen to end when the recording did. Any time that they ran counts as own "
                    "code or wait.");
  }
  const Nanos cost = estimated_tracing_cost(recording);
  const double share = fraction(cost, analysis.total.overall.wall());
  notes.push_back(fmt::format("Tracing slowed the program by an estimated {} ({}){}.", format_duration(cost),
                              format_percent(std::min(share, 1.0)),
                              share > 0.05 && !program.is_calls_only && !recording.commands.empty()
                                  ? "; recording only calls (--calls-only) costs less"
                                  : ""));
  return notes;
}

}  // namespace cltare
