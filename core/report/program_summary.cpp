#include "core/report/program_summary.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/model/result_code.h"
#include "core/model/text.h"
#include "core/report/sample_words.h"
#include "core/report/site_words.h"

namespace cltare {
namespace {

std::int64_t commands_without_end(const Recording& recording, const CallIndex& calls) {
  return std::ranges::count_if(calls.all(), [&](const Call& call) {
    const Command* command = calls.enqueued_by(call);
    // The layer leaves the old kind of marker alone.
    return command != nullptr && command->ended_by == 0 &&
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

/// Whether a device had so many commands that the price of their events may matter, and that is not known.
bool lacks_prices(const Analysis& analysis) {
  constexpr Nanos dearest_event = 10 * microsecond;
  for (DeviceIndex device = 0; device < analysis.prices.size(); ++device) {
    const auto commands = static_cast<Nanos>(analysis.timing.devices[device].commands.size());
    if (!analysis.prices[device].knows_commands() &&
        50 * commands * dearest_event > analysis.total.overall.wall())
      return true;
  }
  return false;
}

/// Whether a note about that much of the run's time is wanted.
bool is_worth_a_note(const Analysis& analysis, Nanos time, Notes wanted) {
  constexpr double least_share = 0.05;
  return wanted == Notes::all || fraction(time, analysis.total.overall.wall()) >= least_share;
}

void add_note_on_overlap(const Analysis& analysis, std::vector<std::string>& notes) {
  constexpr double least_excess = 1.1;
  Nanos sum = 0;
  for (const Finding& finding : analysis.findings)
    sum =
        bounded_sum(sum, finding.within || finding.basis == Basis::assumed ? 0 : finding.saving.value_or(0));
  const auto& [untraced, fixed] = analysis.prediction;
  if (fixed && fraction(sum, untraced - *fixed) > least_excess)
    notes.push_back("The savings overlap: the changes that assume nothing save " +
                    format_prediction(untraced - *fixed, untraced - *fixed) + " together.");
}

void add_note_on_read(const AnalysedRun& run, std::vector<std::string>& notes) {
  const std::optional<BlockedRead>& read = run.analysis.blocked_read;
  if (!read || !is_worth_a_note(run.analysis, read->waiting / 2, Notes::that_matter)) return;
  const std::string place = site_name(run.analysis.sites, read->site);
  notes.push_back(fmt::format(
      "The blocking read{} takes {}, but is not slow: {} of that is waiting for the kernel {}.",
      place.empty() ? "" : " at " + place, format_duration(read->in_calls),
      format_percent(fraction(read->waiting, read->in_calls)), printable(run.recording.name(read->kernel))));
}

void add_note_on_tracing(const AnalysedRun& run, Notes wanted, std::vector<std::string>& notes) {
  const auto& [recording, analysis] = run;
  const Nanos cost = analysis.tracing_cost();
  const Nanos busy = recording.heartbeat ? recording.heartbeat->tracer_cpu_time : 0;
  if (!is_worth_a_note(analysis, cost, wanted) && !lacks_prices(analysis) && !tracing_costs_more(run)) return;
  const bool has_cheaper_way = is_worth_a_note(analysis, cost, Notes::that_matter) &&
                               !recording.program()->is_calls_only && !recording.commands.empty();
  notes.push_back(fmt::format("Tracing slowed the program by an estimated {} ({}){}.", format_duration(cost),
                              format_percent(fraction(cost, analysis.total.overall.wall())),
                              has_cheaper_way ? "; recording only calls (--calls-only) costs less" : ""));
  if (!recording.digests.empty() &&
      is_worth_a_note(analysis, analysis.total.overall.tracing(), Notes::that_matter))
    notes.back() += " That includes comparing uploads for as long as they stay the same.";
  if (lacks_prices(analysis))
    notes.back() += " That leaves out the driver's price for events, which was not measured.";
  if (tracing_costs_more(run) && recording.is_sampled()) {
    notes.back() +=
        " That leaves out sampling, which can make short commands on a CPU device take half as long again: "
        "trace with --no-samples for truer times.";
  }
  if (is_worth_a_note(analysis, busy, Notes::that_matter)) {
    notes.back() += " cltare's own process also used " + format_duration(busy) +
                    " of a core, which adds to that if no core was free.";
  }
}

void add_notes_on_timing(const AnalysedRun& run, Notes wanted, std::vector<std::string>& notes) {
  const auto& [recording, analysis] = run;
  const Budget& total = analysis.total.overall;
  if (wanted == Notes::all && recording.run->start != Start::cold && total.inferred(Category::compile) == 0) {
    notes.emplace_back(
        "The driver's caches were left as they were, so compiling that an earlier run has done would not "
        "show. Trace with empty driver caches (--cold) to see it.");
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
  if (const Nanos late = total.inferred(Category::upload);
      late > 0 && is_worth_a_note(analysis, late, wanted)) {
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

bool tracing_costs_more(const AnalysedRun& run) {
  constexpr Nanos longest_short_command = 200 * microsecond;
  std::int64_t commands = 0;
  for (const Total& total : run.analysis.calls) {
    if (function_info(total.name).role == FunctionRole::enqueue && total.device != no_device &&
        run.recording.devices[total.device].is_processor())
      commands += total.count;
  }
  return commands > run.analysis.total.overall.wall() / longest_short_command;
}

std::string why_no_kernel_ran(const AnalysedRun& run) {
  if (std::ranges::any_of(run.analysis.kernels, [](const Total& kernel) { return kernel.count > 0; }))
    return "";
  const Call* failed = first_failure(run);
  if (failed == nullptr)
    return run.analysis.calls.empty() ? "No OpenCL call was seen" : "No OpenCL call failed";
  return fmt::format("The first call that failed was {}, with {}",
                     printable(run.recording.name(failed->name)), describe_result(failed->result));
}

std::vector<std::string> program_notes(const AnalysedRun& run, Notes wanted) {
  const auto& [recording, analysis] = run;
  const Program& program = *recording.program();
  const std::span calls = analysis.timing.calls.all();
  std::vector<std::string> notes;
  if (calls.empty()) return notes;
  notes = notes_on_sites(run);
  std::ranges::copy(notes_on_samples(run), std::back_inserter(notes));
  add_note_on_read(run, notes);
  add_note_on_overlap(analysis, notes);
  if (recording.repeats.size() > 1) {
    const auto [fastest, slowest] = std::ranges::minmax(recording.repeats, {}, &Repeat::wall);
    notes.push_back(fmt::format("This is the typical one of {} runs, which took {} to {}.",
                                recording.repeats.size(), format_duration(fastest.wall),
                                format_duration(slowest.wall)));
  }
  if (program.is_calls_only) {
    notes.emplace_back("Only calls were recorded, so the devices' work shows as wait.");
  } else {
    add_notes_on_timing(run, wanted, notes);
  }
  // Loading the drivers takes only a part of the time before the first call.
  if (const Nanos before = Interval{analysis.total.span.begin, calls.front().begin}.length();
      program.stood_in_for.empty() && program.records_after == 0 && !recording.is_sampled() &&
      is_worth_a_note(analysis, before / 4, wanted)) {
    notes.push_back(
        "The drivers' files load before the first call, so that part of their loading was not measured. It "
        "is within the " +
        format_duration(before) + " that count as own code there.");
  }
  add_note_on_tracing(run, wanted, notes);
  return notes;
}

}  // namespace cltare
