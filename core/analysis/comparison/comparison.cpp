#include "core/analysis/comparison/comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/analysis/comparison/measures.h"
#include "core/model/text.h"
#include "core/workload/description.h"

namespace cltare {
namespace {

using enum Change::Kind;

constexpr double least_growth_of_count = 0.1;

/// A program that makes more calls or launches does so whatever the noise. How often it polls is luck,
/// though.
bool follows_its_count(const Change& change) {
  const auto grew = [](Nanos from, Nanos to) { return fraction(to - from, to) > least_growth_of_count; };
  const std::int64_t before = change.before_count.value_or(0);
  const std::int64_t after = change.after_count.value_or(0);
  return change.kind != wall && function_info(change.name).role != FunctionRole::query &&
         ((grew(before, after) && grew(change.before, change.after)) ||
          (grew(after, before) && grew(change.after, change.before)));
}

Change change_between(Change::Kind kind, const std::string& name, const Measure& before,
                      const Measure& after) {
  Change change{kind, name, before.time, after.time, noise_between(before, after)};
  change.significant = is_significant(before.time, after.time, change.noise);
  if (before.count > 0 || after.count > 0) {
    change.before_count = before.count;
    change.after_count = after.count;
  }
  const bool is_on_one_side = kind != wall && (before.time == 0) != (after.time == 0);
  if (is_on_one_side || follows_its_count(change)) change.significant = true;
  return change;
}

/// The time that one sample stands for, which is longer in runs that were sampled more thinly.
double mean_period(const std::vector<SampleTotal>& samples) {
  Nanos time = 0;
  std::int64_t count = 0;
  for (const SampleTotal& one : samples) {
    if (one.state > Sample::State::system) continue;
    time = bounded_sum(time, one.time);
    count += one.count;
  }
  return fraction(time, count);
}

/// A function's time has the error of counting samples, on top of the noise of the whole.
/// It may also hide in time whose place was not seen.
void judge_functions(Comparison& comparison, const Totals& before, const Totals& after) {
  constexpr double least_noise = 0.1;
  constexpr double noise_of_one_run = 0.25;
  const Nanos unplaced = std::abs(unplaced_system_time(after.samples) - unplaced_system_time(before.samples));
  const double period = std::max(mean_period(before.samples), mean_period(after.samples));
  const Change whole = comparison.judged();
  const double share =
      whole.noise ? std::clamp(fraction(*whole.noise, whole.before), least_noise, 1.0) : noise_of_one_run;
  for (Change& change : comparison.changes) {
    if (change.kind != function) continue;
    // One with too few samples has no time at all.
    const auto longer = static_cast<double>(std::max(change.before, change.after));
    const auto shorter = static_cast<double>(std::min(change.before, change.after));
    change.noise = bounded_sum(unplaced, static_cast<Nanos>(std::min<double>(
                                             share * shorter + 3 * std::sqrt((longer + shorter) * period) +
                                                 least_trusted_samples * period,
                                             latest_time)));
    change.significant = std::abs(change.after - change.before) > *change.noise;
  }
}

/// A trace's change is real if half of it is due to a count.
void judge_by_counts(std::vector<Change>& changes) {
  for (Change& whole : changes) {
    const auto explains = [&](const Change& part) {
      const Nanos growth = part.after - part.before;
      return follows_its_count(part) && (growth > 0) == (whole.after > whole.before) &&
             2 * std::abs(growth) >= std::abs(whole.after - whole.before);
    };
    const bool is_total = whole.kind == wall && (whole.name == "total" || whole.name == without_start_up);
    if (is_total && whole.exceeds(100 * least_growth_of_count) && std::ranges::any_of(changes, explains))
      whole.significant = true;
  }
}

/// By CountChange::Kind.
std::array<double, words_of(CountChange::Kind{}).size()> counts_of(const Recording& recording) {
  double launches = 0;
  double uploaded = 0;
  double downloaded = 0;
  for (const Command& command : recording.commands) {
    const Category category = category_of(command.kind);
    if (category == Category::compute) ++launches;
    if (category == Category::upload) uploaded += static_cast<double>(command.bytes);
    if (category == Category::download) downloaded += static_cast<double>(command.bytes);
  }
  for (const Allocation& allocation : recording.allocations)
    uploaded += allocation.copies_data ? static_cast<double>(allocation.bytes) : 0;
  return {launches, uploaded, downloaded, static_cast<double>(recording.builds.size()),
          static_cast<double>(recording.allocations.size())};
}

void add_counts(Comparison& comparison, const Recording& before, const Recording& after) {
  // Only a pace has a count. A window's ends cut through its units, so small changes there mean nothing.
  const Change& judged = comparison.judged();
  const double least_change =
      judged.before_count
          ? 2 * least_growth_of_count + fraction(1, std::min(*judged.before_count, *judged.after_count))
          : 0;
  const Change& total = comparison.changes.front();
  const double units_before = judged.before_count ? std::max(fraction(total.before, judged.before), 1.0) : 1;
  const double units_after = judged.after_count ? std::max(fraction(total.after, judged.after), 1.0) : 1;
  const auto earlier = counts_of(before);
  const auto later = counts_of(after);
  for (std::size_t kind = 0; kind < earlier.size(); ++kind) {
    const CountChange change{static_cast<CountChange::Kind>(kind), earlier.at(kind) / units_before,
                             later.at(kind) / units_after};
    if (earlier.at(kind) != later.at(kind) &&
        std::abs(change.after - change.before) > least_change * std::max(change.before, change.after))
      comparison.counts.push_back(change);
  }
}

bool has_all_times(const AnalysedRun& run) {
  return run.recording.gaps().empty() && std::ranges::all_of(run.analysis.kernels, [](const Total& one) {
           return one.time || one.count == 0;
         });
}

std::string obstacle_of(const AnalysedRun& run, const char* which) {
  if (!run.recording.complete())
    return fmt::format("The {} recording is incomplete, since it failed, was stopped or is cut off.", which);
  if (run.recording.program() == nullptr && !run.analysis.steady)
    return fmt::format(
        "The {} run has no iterations after its first. Record it with 10 repeats or more (--repeat).", which);
  return "";
}

bool are_same_kind(const AnalysedRun& a, const AnalysedRun& b) {
  return (a.recording.program() != nullptr) == (b.recording.program() != nullptr);
}

std::string obstacle_between(const AnalysedRun& before, const AnalysedRun& after) {
  if (!are_same_kind(before, after))
    return "One is a job and the other a traced program, which measure different things.";
  for (const std::string& one : {obstacle_of(before, "first"), obstacle_of(after, "second")}) {
    if (!one.empty()) return one;
  }
  const auto status = [](const AnalysedRun& run) {
    return run.recording.outcome.value_or(Outcome{}).exit_status.value_or(0);
  };
  // How a program ends after its recording is no part of that.
  if (status(before) == status(after) || before.recording.is_outlived() || after.recording.is_outlived())
    return "";
  return fmt::format("The program exited with status {} and then {}, so it did different work.",
                     status(before), status(after));
}

void add_differences(Comparison& comparison, const Recording& before, const Recording& after) {
  std::vector<DeviceInfo> devices = before.devices;
  devices.insert(devices.end(), after.devices.begin(), after.devices.end());
  const auto earlier = circumstances_of(before, devices);
  const auto later = circumstances_of(after, devices);
  for (std::size_t index = 0; index < std::min(earlier.size(), later.size()); ++index) {
    const auto& [name, value] = earlier[index];
    if (value != later[index].value)
      comparison.job_differences.push_back(
          printable(fmt::format("{}: {} → {}", name, value, later[index].value)));
  }
  const auto source_of = [](const Recording& run) {
    return run.job() != nullptr ? run.job()->kernel_file.source : "";
  };
  if (!source_of(before).empty() && !source_of(after).empty() && source_of(before) != source_of(after))
    comparison.job_differences.emplace_back("the kernel file's text");
  comparison.is_same_work = before.program() != nullptr || earlier[0] == later[0];
}

}  // namespace

std::vector<Circumstance> circumstances_of(const Recording& recording, std::span<const DeviceInfo> among) {
  const auto each = [](const auto& list, const auto& text_of) {
    std::vector<std::string> parts(list.size());
    std::ranges::transform(list, parts.begin(), text_of);
    return parts.empty() ? "none" : join(parts, " / ");
  };
  std::vector<Circumstance> all;
  if (const Program* program = recording.program()) {
    all = {{"command", format_command_line(*program)},
           {"traced", program->is_calls_only ? "calls only" : "calls and commands"},
           {"samples", recording.is_sampled() ? "taken" : "none"},
           {"recorded",
            program->is_recorded_in_part()
                ? "from " + format_duration(program->records_after) +
                      (program->records_for > 0 ? " for " + format_duration(program->records_for) : " on")
                : "all"}};
  } else {
    const Plan plan = recording.job() != nullptr ? *recording.job() : Plan{};
    all = {{"work", describe_work(plan) + (plan.capture ? "" : " in " + std::string(word(plan.precision)))},
           {"kernel", kernel_label(plan)},
           {"local size", plan.change.local ? format_sides(plan.change.local->local)
                                            : fmt::format("{}x{}", plan.kernel_file.local_width,
                                                          plan.kernel_file.local_height)},
           {"transfer", std::string(word(plan.transfer))},
           {"rows", each(plan.shares, [](const Share& share) { return std::to_string(share.rows); })},
           {"tiling",
            each(plan.shares,
                 [](const Share& share) { return share.tiling ? describe(*share.tiling) : "default"; })},
           {"cores", plan.cores > 0 ? std::to_string(plan.cores) : "all"},
           {"repeats", std::to_string(plan.repeat)}};
  }
  const RunInfo run = recording.run.value_or(RunInfo{});
  all.insert(
      all.end(),
      {{"devices", each(recording.devices, [&](const DeviceInfo& one) { return short_name(one, among); })},
       {"drivers", each(recording.devices, &DeviceInfo::driver_version)},
       {"compute units",
        each(recording.devices, [](const DeviceInfo& one) { return std::to_string(one.compute_units); })},
       {"start", std::string(word(run.start))},
       {"cltare", run.version}});
  return all;
}

const Change& Comparison::judged() const {
  for (const std::string_view name : {pace, without_start_up}) {
    const auto found = std::ranges::find_if(
        changes, [&](const Change& one) { return one.kind == wall && one.name == name; });
    if (found != changes.end()) return *found;
  }
  return changes.front();
}

Comparison compare(const AnalysedRun& before, const AnalysedRun& after) {
  Comparison comparison{obstacle_between(before, after)};
  if (are_same_kind(before, after)) add_differences(comparison, before.recording, after.recording);
  if (!comparison.obstacle.empty()) return comparison;
  const bool are_timed = has_all_times(before) && has_all_times(after);
  if (!are_timed)
    comparison.job_differences.emplace_back("kernels with no times (so kernels and categories are left out)");
  const bool are_traces = before.recording.program() != nullptr;
  Measures earlier = are_traces ? measures_of_trace(before, after) : measures_of_job(before);
  Measures later = are_traces ? measures_of_trace(after, before) : measures_of_job(after);
  if (are_traces && are_time_windows(before, after)) {
    comparison.unit_of_pace = unit_of_pace(before, after);
    add_pace(earlier, before, comparison.unit_of_pace);
    add_pace(later, after, comparison.unit_of_pace);
  }
  for (const auto& [key, measure] : later) earlier.try_emplace(key);
  for (const auto& [key, measure] : earlier) {
    const Measure& now = later[key];
    if (!are_timed && (key.first == kernel || key.first == category)) continue;
    if (key.first != wall && measure.time == 0 && now.time == 0) continue;
    comparison.changes.push_back(change_between(key.first, key.second, measure, now));
  }
  std::ranges::stable_sort(comparison.changes, {}, [](const Change& change) {
    constexpr auto walls = word_list("total", without_start_up, pace, "steady", "first");
    return std::pair(change.kind, change.kind == wall ? std::ranges::find(walls, change.name) - walls.begin()
                                                      : -std::abs(change.after - change.before));
  });
  if (!are_traces) return comparison;
  comparison.has_repeats = before.recording.repeats.size() + after.recording.repeats.size() > 2;
  judge_by_counts(comparison.changes);
  judge_functions(comparison, before.analysis, after.analysis);
  if (before.recording.gaps().empty() && after.recording.gaps().empty())
    add_counts(comparison, before.recording, after.recording);
  return comparison;
}

}  // namespace cltare
