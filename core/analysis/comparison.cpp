#include "core/analysis/comparison.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/model/text.h"
#include "core/workload/description.h"

namespace cltare {
namespace {

using enum Change::Kind;

constexpr double least_growth_of_count = 0.1;
constexpr std::size_t least_samples = 5;
/// With fewer, one outlier would hide any change.
constexpr double least_samples_to_rule_out = 8;
constexpr double least_deviations = 2.5;
constexpr double least_change_of_median = 0.02;

struct Measure {
  Nanos time = 0;
  std::vector<Nanos> samples;  ///< Of each iteration of a job.
  Nanos count = 0;             ///< In a trace.
};
using Measures = std::map<std::pair<Change::Kind, std::string>, Measure>;

/// `visit` gets each call's and kernel's kind, name, begin and duration, and how many it stands for.
void for_each_timed(const AnalysedRun& run, const auto& visit) {
  for (const Call& one : run.analysis.timing.calls.all())
    visit(call, one.name, one.begin, one.span().length(), run.recording.count_of(one));
  for (const DeviceTiming& device : run.analysis.timing.devices) {
    for (const PlacedCommand& command : device.commands) {
      if (command.record->kind == CommandKind::kernel)
        visit(kernel, command.record->name, command.enqueue.begin, command.running().length(), 1);
    }
  }
}

void add_categories(Measures& measures, const Budget& budget) {
  for (const Category one : all_categories) measures[{category, std::string(word(one))}].time = budget[one];
}

Measures measures_of_whole_run(const AnalysedRun& run) {
  Measures measures;
  measures[{wall, "total"}].time = run.analysis.total.overall.wall();
  add_categories(measures, run.analysis.total.overall);
  std::map<std::pair<Change::Kind, NameId>, Measure*> known;
  for_each_timed(run, [&](Change::Kind kind, NameId name, Nanos /*begin*/, Nanos time, std::int64_t count) {
    Measure*& measure = known[{kind, name}];
    if (measure == nullptr) measure = &measures[{kind, std::string(run.recording.name(name))}];
    measure->time = bounded_sum(measure->time, time);
    measure->count += count;
  });
  return measures;
}

Measures measures_of_iterations(const AnalysedRun& run, const Steady& steady) {
  Measures measures;
  for_each_timed(run, [&](Change::Kind kind, NameId name, Nanos begin, Nanos time, std::int64_t /*count*/) {
    const Region* region = region_at(run.analysis.regions, begin);
    if (region == nullptr || !region->is_finished(Phase::iteration) ||
        region->iteration > steady.walls.size())
      return;
    std::vector<Nanos>& samples = measures[{kind, std::string(run.recording.name(name))}].samples;
    samples.resize(steady.walls.size());
    samples[region->iteration - 1] = bounded_sum(samples[region->iteration - 1], time);
  });
  for (auto& [key, measure] : measures) measure.time = spread_of(measure.samples).median;
  measures[{wall, "steady"}] = {steady.spread.median, steady.walls};
  if (run.analysis.first) measures[{wall, "first"}].time = run.analysis.first->overall.wall();
  add_categories(measures, steady.budgets.overall);
  for (const Region& region : run.analysis.regions) {
    if (!region.is_finished(Phase::iteration)) continue;
    const Budget budget = budgets_of(run.analysis.activities, region).overall;
    for (const Category one : all_categories)
      measures[{category, std::string(word(one))}].samples.push_back(budget[one]);
  }
  return measures;
}

Measures measures_of(const AnalysedRun& run) {
  return run.analysis.steady ? measures_of_iterations(run, *run.analysis.steady) : measures_of_whole_run(run);
}

std::optional<bool> significance(const Measure& before, const Measure& after) {
  if (before.samples.empty() != after.samples.empty()) return true;
  // A trace is one sample, however many calls it has. But a program that makes more does so whatever the
  // noise.
  const auto grew = [](Nanos from, Nanos to) { return fraction(to - from, to) > least_growth_of_count; };
  if (grew(before.count, after.count) && grew(before.time, after.time)) return true;
  if (grew(after.count, before.count) && grew(after.time, before.time)) return true;
  return differs(before.samples, after.samples);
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
    return fmt::format("The {} run has no iterations after its first. Record it with --repeat 10 or more.",
                       which);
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
  if (status(before) == status(after)) return "";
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
           {"traced", program->is_calls_only ? "calls only" : "calls and commands"}};
  } else {
    const Plan plan = recording.job() != nullptr ? *recording.job() : Plan{};
    all = {{"work", describe_work(plan) + " in " + std::string(word(plan.precision))},
           {"kernel", kernel_label(plan)},
           {"local size", fmt::format("{}x{}", plan.kernel_file.local_width, plan.kernel_file.local_height)},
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

std::optional<bool> differs(std::vector<Nanos> before, std::vector<Nanos> after) {
  if (std::min(before.size(), after.size()) < least_samples) return std::nullopt;
  std::ranges::sort(before);
  // Mann and Whitney's U, less its mean.
  double lean = 0;
  for (const Nanos time : after) {
    const auto same = std::ranges::equal_range(before, time);
    lean += static_cast<double>((same.begin() - before.begin()) - (before.end() - same.end())) / 2;
  }
  const auto m = static_cast<double>(before.size());
  const auto n = static_cast<double>(after.size());
  const Spread a = spread_of(std::move(before));
  const Spread b = spread_of(std::move(after));
  const bool is_clear = std::abs(lean) > least_deviations * std::sqrt(m * n * (m + n + 1) / 12) &&
                        (a.upper_quartile < b.lower_quartile || b.upper_quartile < a.lower_quartile) &&
                        static_cast<double>(std::abs(a.median - b.median)) >
                            least_change_of_median * static_cast<double>(std::min(a.median, b.median));
  return is_clear || std::min(m, n) >= least_samples_to_rule_out ? std::optional(is_clear) : std::nullopt;
}

bool Comparison::is_regression(double percent) const {
  if (changes.empty() || changes[0].significant == false) return false;
  return 100 * static_cast<double>(changes[0].after - changes[0].before) >
         percent * static_cast<double>(changes[0].before);
}

Comparison compare(const AnalysedRun& before, const AnalysedRun& after) {
  Comparison comparison{obstacle_between(before, after)};
  if (are_same_kind(before, after)) add_differences(comparison, before.recording, after.recording);
  if (!comparison.obstacle.empty()) return comparison;
  const bool are_timed = has_all_times(before) && has_all_times(after);
  if (!are_timed)
    comparison.job_differences.emplace_back("kernels with no times (so kernels and categories are left out)");
  Measures earlier = measures_of(before);
  Measures later = measures_of(after);
  for (const auto& [key, measure] : later) earlier.try_emplace(key);
  for (const auto& [key, measure] : earlier) {
    const Measure& now = later[key];
    if (!are_timed && (key.first == kernel || key.first == category)) continue;
    if (key.first != wall && measure.time == 0 && now.time == 0) continue;
    comparison.changes.push_back({key.first, key.second, measure.time, now.time, significance(measure, now)});
  }
  std::ranges::stable_sort(comparison.changes, {}, [](const Change& change) {
    return std::tuple(change.kind, change.kind == wall && change.name == "first",
                      -std::abs(change.after - change.before));
  });
  return comparison;
}

}  // namespace cltare
