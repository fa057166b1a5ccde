#include "core/analysis/comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/analysis/measures.h"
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

/// A program that makes more calls or launches does so whatever the noise.
bool follows_its_count(const Change& change) {
  const auto grew = [](Nanos from, Nanos to) { return fraction(to - from, to) > least_growth_of_count; };
  const std::int64_t before = change.before_count.value_or(0);
  const std::int64_t after = change.after_count.value_or(0);
  return change.kind != wall && ((grew(before, after) && grew(change.before, change.after)) ||
                                 (grew(after, before) && grew(change.after, change.before)));
}

Change change_between(Change::Kind kind, const std::string& name, const Measure& before,
                      const Measure& after) {
  Change change{kind, name, before.time, after.time, differs(before.samples, after.samples)};
  if (before.count > 0 || after.count > 0) {
    change.before_count = before.count;
    change.after_count = after.count;
  }
  const bool is_on_one_side =
      before.samples.empty() != after.samples.empty() && std::min(before.time, after.time) == 0;
  if (is_on_one_side || follows_its_count(change)) change.significant = true;
  return change;
}

/// A trace's total is one sample. But its change is real if half of it is due to a count or to the loops.
void judge_total(std::vector<Change>& changes) {
  Change& total = changes.front();
  const auto explains = [&](const Change& part) {
    const bool is_real = part.kind == wall ? part.name == without_start_up && part.significant == true
                                           : follows_its_count(part);
    const Nanos growth = part.after - part.before;
    return is_real && (growth > 0) == (total.after > total.before) &&
           2 * std::abs(growth) >= std::abs(total.after - total.before);
  };
  if (std::ranges::any_of(changes, explains)) total.significant = true;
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

const Change& Comparison::judged() const {
  const auto work = std::ranges::find_if(
      changes, [](const Change& one) { return one.kind == wall && one.name == without_start_up; });
  const bool is_clear = work != changes.end() && work->significant != false;
  return work == changes.end() || (changes.front().significant == true && !is_clear) ? changes.front()
                                                                                     : *work;
}

bool Comparison::is_regression(double percent) const {
  if (changes.empty()) return false;
  const auto grew = [&](const Change& change) {
    return 100 * static_cast<double>(change.after - change.before) >
           percent * static_cast<double>(change.before);
  };
  return (judged().significant != false && grew(judged())) ||
         (changes.front().significant == true && grew(changes.front()));
}

Comparison compare(const AnalysedRun& before, const AnalysedRun& after) {
  Comparison comparison{obstacle_between(before, after)};
  if (are_same_kind(before, after)) add_differences(comparison, before.recording, after.recording);
  if (!comparison.obstacle.empty()) return comparison;
  const bool are_timed = has_all_times(before) && has_all_times(after);
  if (!are_timed)
    comparison.job_differences.emplace_back("kernels with no times (so kernels and categories are left out)");
  const bool have_loops = before.analysis.has_main_loop && after.analysis.has_main_loop;
  Measures earlier = measures_of(before, have_loops);
  Measures later = measures_of(after, have_loops);
  for (const auto& [key, measure] : later) earlier.try_emplace(key);
  for (const auto& [key, measure] : earlier) {
    const Measure& now = later[key];
    if (!are_timed && (key.first == kernel || key.first == category)) continue;
    if (key.first != wall && measure.time == 0 && now.time == 0) continue;
    comparison.changes.push_back(change_between(key.first, key.second, measure, now));
  }
  std::ranges::stable_sort(comparison.changes, {}, [](const Change& change) {
    constexpr auto walls = word_list("total", without_start_up, "steady", "first");
    return std::pair(change.kind, change.kind == wall ? std::ranges::find(walls, change.name) - walls.begin()
                                                      : -std::abs(change.after - change.before));
  });
  if (have_loops) judge_total(comparison.changes);
  return comparison;
}

}  // namespace cltare
