#include "core/analysis/comparison.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/job/description.h"
#include "core/model/text.h"

namespace cltare {
namespace {

using enum Change::Kind;

struct Measure {
  Nanos time = 0;
  std::vector<Nanos> samples;  ///< Of each iteration of a job.
  Nanos count = 0;             ///< In a trace.
};
using Measures = std::map<std::pair<Change::Kind, std::string>, Measure>;

/// `visit` gets each call's and kernel's kind, name, begin and duration.
void for_each_timed(const AnalysedRun& run, const auto& visit) {
  run.trace.for_each_call([&](const Call& one) { visit(call, one.name, one.begin, one.span().length()); });
  for (const DeviceAnalysis& device : run.analysis.devices) {
    for (const PlacedCommand& command : device.log.commands) {
      if (command.record->kind == CommandKind::kernel)
        visit(kernel, command.record->name, command.enqueue.begin, command.running().length());
    }
  }
}

void add_categories(Measures& measures, const Budget& budget) {
  for (const Category one : all_categories) measures[{category, std::string(word(one))}].time = budget[one];
}

Measures measures_of_program(const AnalysedRun& run) {
  Measures measures;
  measures[{wall, "total"}].time = run.analysis.total.overall.wall();
  add_categories(measures, run.analysis.total.overall);
  std::map<std::pair<Change::Kind, NameId>, Measure*> known;
  for_each_timed(run, [&](Change::Kind kind, NameId name, Nanos /*begin*/, Nanos time) {
    Measure*& measure = known[{kind, name}];
    if (measure == nullptr) measure = &measures[{kind, std::string(run.trace.name(name))}];
    measure->time = bounded_sum(measure->time, time);
    ++measure->count;
  });
  return measures;
}

Measures measures_of_job(const AnalysedRun& run, const Steady& steady) {
  Measures measures;
  for_each_timed(run, [&](Change::Kind kind, NameId name, Nanos begin, Nanos time) {
    const Step* step = step_at(run.analysis.steps, begin);
    if (step == nullptr || !step->is_finished(Phase::iteration) || step->iteration > steady.walls.size())
      return;
    std::vector<Nanos>& samples = measures[{kind, std::string(run.trace.name(name))}].samples;
    samples.resize(steady.walls.size());
    samples[step->iteration - 1] = bounded_sum(samples[step->iteration - 1], time);
  });
  for (auto& [key, measure] : measures) measure.time = spread_of(measure.samples).median;
  measures[{wall, "steady"}] = {steady.spread.median, steady.walls};
  if (run.analysis.first) measures[{wall, "first"}].time = run.analysis.first->overall.wall();
  add_categories(measures, steady.window.overall);
  for (const Step& step : run.analysis.steps) {
    if (!step.is_finished(Phase::iteration)) continue;
    const Budget budget = window_of(run.analysis, step).overall;
    for (const Category one : all_categories)
      measures[{category, std::string(word(one))}].samples.push_back(budget[one]);
  }
  return measures;
}

Measures measures_of(const AnalysedRun& run) {
  return run.analysis.steady ? measures_of_job(run, *run.analysis.steady) : measures_of_program(run);
}

std::optional<bool> significance(const Measure& before, const Measure& after) {
  if (before.samples.empty() != after.samples.empty()) return true;
  // A trace is one sample, however many calls it has. But a program that makes more does so whatever the
  // noise.
  const auto grew = [](Nanos from, Nanos to) { return to - from > to / 10; };
  if (grew(before.count, after.count) && grew(before.time, after.time)) return true;
  if (grew(after.count, before.count) && grew(after.time, before.time)) return true;
  return differs(before.samples, after.samples);
}

bool has_all_times(const AnalysedRun& run) {
  return run.trace.lost_records() == 0 && std::ranges::all_of(run.analysis.kernels, [](const Total& one) {
           return one.time || one.count == 0;
         });
}

std::string obstacle_of(const AnalysedRun& run, const char* which) {
  if (!run.trace.complete())
    return fmt::format("The {} recording is incomplete, since it failed, was stopped or is cut off.", which);
  if (!run.analysis.program && !run.analysis.steady)
    return fmt::format("The {} run has no iterations after its first. Record it with --repeat 10 or more.",
                       which);
  return "";
}

std::string obstacle_between(const AnalysedRun& before, const AnalysedRun& after) {
  if (before.analysis.program.has_value() != after.analysis.program.has_value())
    return "One is a job and the other a traced program, which measure different things.";
  for (const std::string& one : {obstacle_of(before, "first"), obstacle_of(after, "second")}) {
    if (!one.empty()) return one;
  }
  const auto status = [](const AnalysedRun& run) {
    return run.trace.outcome.value_or(Outcome{}).exit_status.value_or(0);
  };
  if (status(before) == status(after)) return "";
  return fmt::format("The program exited with status {} and then {}, so it did different work.",
                     status(before), status(after));
}

/// Each has a name and a value. The first says what is computed.
std::vector<std::pair<const char*, std::string>> circumstances_of(const Trace& trace) {
  const Plan& plan = trace.plan();
  const auto each = [&](const auto& text_of) {
    std::vector<std::string> parts(plan.shares.size());
    std::ranges::transform(plan.shares, parts.begin(), text_of);
    return parts.empty() ? "none" : join(parts, " / ");
  };
  std::vector<std::pair<const char*, std::string>> all;
  if (const Program* program = trace.program()) {
    all = {{"command", format_command_line(*program)},
           {"traced", program->is_calls_only ? "calls only" : "calls and commands"}};
  } else {
    all = {{"work", describe_work(plan) + " in " + std::string(word(plan.precision))},
           {"kernel", kernel_label(plan)},
           {"local size", fmt::format("{}x{}", plan.kernel_file.local_width, plan.kernel_file.local_height)},
           {"transfer", std::string(word(plan.transfer))},
           {"rows", each([](const Share& share) { return std::to_string(share.rows); })},
           {"tiling",
            each([](const Share& share) { return share.tiling ? describe(*share.tiling) : "default"; })},
           {"cores", plan.cores > 0 ? std::to_string(plan.cores) : "all"},
           {"repeats", std::to_string(plan.repeat)}};
  }
  const RunInfo run = trace.run.value_or(RunInfo{});
  all.insert(
      all.end(),
      {{"devices", each([](const Share& share) { return label(share.device); })},
       {"drivers", each([](const Share& share) { return share.device.driver_version; })},
       {"compute units", each([](const Share& share) { return std::to_string(share.device.compute_units); })},
       {"start", std::string(word(run.start))},
       {"cltare", run.version}});
  return all;
}

void add_differences(Comparison& comparison, const Trace& before, const Trace& after) {
  const auto earlier = circumstances_of(before);
  const auto later = circumstances_of(after);
  for (std::size_t index = 0; index < std::min(earlier.size(), later.size()); ++index) {
    const auto& [name, value] = earlier[index];
    if (value != later[index].second)
      comparison.job_differences.push_back(
          printable(fmt::format("{}: {} → {}", name, value, later[index].second)));
  }
  const auto [a, b] = std::tie(before.plan(), after.plan());
  if (a.kernel == Kernel::file && b.kernel == Kernel::file && a.kernel_file.source != b.kernel_file.source)
    comparison.job_differences.emplace_back("the kernel file's text");
  comparison.is_same_work = before.program() != nullptr || earlier[0] == later[0];
}

}  // namespace

std::optional<bool> differs(std::vector<Nanos> before, std::vector<Nanos> after) {
  constexpr std::size_t least_samples = 5;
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
  const bool is_clear = std::abs(lean) > 2.5 * std::sqrt(m * n * (m + n + 1) / 12) &&
                        (a.upper_quartile < b.lower_quartile || b.upper_quartile < a.lower_quartile) &&
                        std::abs(a.median - b.median) > std::min(a.median, b.median) / 50;
  // With so few, one outlier would hide any change.
  return is_clear || std::min(m, n) >= 8 ? std::optional(is_clear) : std::nullopt;
}

bool Comparison::is_regression(double percent) const {
  if (changes.empty() || changes[0].significant == false) return false;
  return 100 * static_cast<double>(changes[0].after - changes[0].before) >
         percent * static_cast<double>(changes[0].before);
}

Comparison compare(const AnalysedRun& before, const AnalysedRun& after) {
  Comparison comparison{obstacle_between(before, after)};
  if (before.analysis.program.has_value() == after.analysis.program.has_value())
    add_differences(comparison, before.trace, after.trace);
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
