#include "core/analysis/comparison/measures.h"

namespace cltare {
namespace {

using enum Change::Kind;

constexpr std::int64_t most_steps = 240;
constexpr std::int64_t enough_steps = 24;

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

/// Whether the `seen`th of `all` items ends one of the even steps through them.
bool ends_step(std::int64_t seen, std::int64_t all) {
  return seen * most_steps / all != (seen - 1) * most_steps / all;
}

/// Each call's and each kernel's total.
void add_totals(Measures& measures, const AnalysedRun& run) {
  struct Counter {
    Measure* measure = nullptr;
    std::int64_t records = 0;
    std::int64_t seen = 0;
  };
  std::map<std::pair<Change::Kind, NameId>, Counter> counters;
  for_each_timed(run,
                 [&](Change::Kind kind, NameId name, auto... /*rest*/) { ++counters[{kind, name}].records; });
  for_each_timed(run, [&](Change::Kind kind, NameId name, Nanos /*begin*/, Nanos time, std::int64_t count) {
    auto& [measure, records, seen] = counters[{kind, name}];
    if (measure == nullptr) measure = &measures[{kind, std::string(run.recording.name(name))}];
    measure->time = bounded_sum(measure->time, time);
    measure->count += count;
    if (ends_step(++seen, records)) measure->progress.push_back(measure->time);
  });
}

/// The times at which even steps through its work ended. Where two traces made as many commands, those pair
/// up exactly. Otherwise iterations do better.
std::vector<Nanos> step_ends(const AnalysedRun& run, const AnalysedRun& other) {
  std::vector<Nanos> ends;
  const auto has_long_loop = [](const AnalysedRun& one) {
    return one.analysis.has_main_loop && one.analysis.main_loop()->count() >= enough_steps;
  };
  if (has_long_loop(run) && has_long_loop(other) &&
      run.recording.commands.size() != other.recording.commands.size()) {
    run.analysis.main_loop()->iterations.walk_from(0, [&](const Item& iteration) {
      ends.push_back(iteration.activity.span.begin);
      return true;
    });
  } else if (knows_idle_time(run.analysis.timing) && knows_idle_time(other.analysis.timing)) {
    for (const DeviceTiming& device : run.analysis.timing.devices) {
      for (const PlacedCommand& command : device.commands) ends.push_back(command.at.end);
    }
  } else {
    for (const Call& one : run.analysis.timing.calls.all()) {
      if (has_call_site(run.recording.function(one).id)) ends.push_back(one.end);
    }
  }
  std::ranges::sort(ends);
  std::vector<Nanos> steps;
  for (std::int64_t index = 0; index < std::ssize(ends); ++index) {
    if (index == 0 || ends_step(index, std::ssize(ends) - 1)) steps.push_back(ends[index]);
  }
  return steps;
}

/// Gives each category its progress, and returns that of all but loading drivers and compiling.
std::vector<Nanos> add_progress(Measures& measures, const AnalysedRun& run, const std::vector<Nanos>& ends) {
  std::vector<Nanos> work;
  Budget so_far;
  for (std::size_t step = 1; step < ends.size(); ++step) {
    so_far.add(run.analysis.activities.together(), {ends[step - 1], ends[step]});
    const Budget own = so_far.without_tracing();
    for (const Category one : all_categories)
      measures[{category, std::string(word(one))}].progress.push_back(own[one]);
    work.push_back(own.wall() - own[Category::startup] - own[Category::compile]);
  }
  return work;
}

/// A program that builds or makes contexts more often than the other has caused those extra calls itself.
double share_to_set_aside(Category start_up, const AnalysedRun& run, const AnalysedRun& other) {
  double all = 0;
  double in_both = 0;
  // Each kind counts by its time, since making a kernel object is far cheaper than a build.
  for (const FunctionRole role : {FunctionRole::make, FunctionRole::build}) {
    const auto count_and_time_in = [&](const AnalysedRun& one) {
      std::pair<std::int64_t, double> sum;
      for (const Total& total : one.analysis.calls) {
        const FunctionInfo& info = function_info(total.name);
        if (info.category != start_up || info.role != role) continue;
        sum.first += total.count;
        sum.second += static_cast<double>(total.time.value_or(Durations{}).total);
      }
      return sum;
    };
    const auto [count, time] = count_and_time_in(run);
    all += time;
    in_both += time * std::min(fraction(count_and_time_in(other).first, count), 1.0);
  }
  return all > 0 ? in_both / all : 1;
}

/// With a sample from each run of a series, or else from the one run.
Measure measure_runs(const AnalysedRun& run, const auto& time_of) {
  Measure measure;
  for (const Repeat& repeat : run.recording.repeats) measure.runs.push_back(time_of(repeat));
  if (measure.runs.empty()) measure.runs = {time_of(as_repeat(run))};
  measure.time = usual_time(measure.runs);
  return measure;
}

/// Also those with few samples, which would otherwise seem new in the other run.
void add_functions(Measures& measures, const Analysis& analysis) {
  for (const FunctionTotal& one : total_functions(analysis.sites, analysis.samples, 1)) {
    Nanos& time = measures[{function, analysis.sites.function_name(one.site)}].time;
    time = bounded_sum(time, one.self);
  }
}

/// Only samples tell the drivers' loading and cleaning up from own code, so only two sampled runs can leave
/// those out.
double share_of_startup_in_both(const AnalysedRun& run, const AnalysedRun& other) {
  Nanos between_calls = 0;
  for (const Interlude& one : run.analysis.host.interludes) {
    if (!one.is_tracing() && !other.recording.is_sampled())
      between_calls = bounded_sum(between_calls, one.activity.span.length());
  }
  return std::max(0.0, 1 - fraction(between_calls, run.analysis.total.overall[Category::startup]));
}

/// Libraries load before the first call, from the disk or from its cache.
Nanos noise_of_loading(const AnalysedRun& run) {
  constexpr Nanos longest_loading = 100 * millisecond;
  const Program& program = *run.recording.program();
  if (run.recording.calls.empty() || !program.stood_in_for.empty() || program.records_after > 0) return 0;
  return std::min(Interval{run.analysis.total.span.begin, run.recording.calls.front().begin}.length(),
                  longest_loading) /
         4;
}

}  // namespace

Repeat as_repeat(const AnalysedRun& run) {
  const Budget& total = run.analysis.total.overall;
  return {total.wall(), total[Category::startup], total[Category::compile],
          std::ssize(run.recording.commands), total.tracing()};
}

bool are_time_windows(const AnalysedRun& a, const AnalysedRun& b) {
  if (a.recording.is_outlived() || b.recording.is_outlived()) return true;
  // With --after alone, a service that stops by its own clock is one too.
  const Nanos first = a.analysis.total.overall.wall();
  return a.recording.program()->records_after > 0 && b.recording.program()->records_after > 0 &&
         20 * std::abs(b.analysis.total.overall.wall() - first) < first;
}

Measures measures_of_trace(const AnalysedRun& run, const AnalysedRun& other) {
  Measures measures;
  // One of the two may have had many more uploads to compare, which is no change in the program.
  const Budget whole = run.analysis.total.overall.without_tracing();
  add_categories(measures, whole);
  add_totals(measures, run);
  if (run.recording.is_sampled() && other.recording.is_sampled()) add_functions(measures, run.analysis);
  const std::vector<Nanos> progress = add_progress(measures, run, step_ends(run, other));
  const auto add_wall = [&](std::string_view name, Measure measure) -> Measure& {
    measure.progress = progress;
    measure.unseen_noise = noise_of_loading(run);
    return measures[{wall, std::string(name)}] = std::move(measure);
  };
  add_wall("total", measure_runs(run, [](const Repeat& one) { return one.wall - one.tracing; })).time =
      whole.wall();

  const double of_startup =
      share_to_set_aside(Category::startup, run, other) * share_of_startup_in_both(run, other);
  const double of_compile = share_to_set_aside(Category::compile, run, other);
  const auto set_aside = [&](const Repeat& one) {
    return std::min(one.wall,
                    one.tracing + static_cast<Nanos>(of_startup * static_cast<double>(one.startup) +
                                                     of_compile * static_cast<double>(one.compile)));
  };
  add_wall(without_start_up, measure_runs(run, [&](const Repeat& one) { return one.wall - set_aside(one); }));

  if (const Loop* loop = run.analysis.main_loop(); loop != nullptr && other.analysis.has_main_loop) {
    Measure& steady = measures[{wall, "steady"}] = {loop->later.spread.median, loop->count()};
    Nanos so_far = 0;
    for (std::int64_t seen = 0; const Nanos time : loop->later.walls) {
      so_far = bounded_sum(so_far, time);
      if (ends_step(++seen, std::ssize(loop->later.walls))) steady.progress.push_back(so_far);
    }
  }
  return measures;
}

std::string unit_of_pace(const AnalysedRun& a, const AnalysedRun& b) {
  const auto count_of = [](const AnalysedRun& run, const std::string& name) {
    std::int64_t count = 0;
    for (const auto* totals : {&run.analysis.calls, &run.analysis.kernels}) {
      for (const Total& total : *totals) count += total.name == name ? total.count : 0;
    }
    return count;
  };
  // With few requests in a window, only one of the two may show its outer loop.
  const auto iterations_in = [](const AnalysedRun& run) {
    return run.analysis.has_main_loop ? run.analysis.main_loop()->count() : INT32_MAX;
  };
  const AnalysedRun& coarser = iterations_in(a) <= iterations_in(b) ? a : b;
  const std::int64_t least = coarser.analysis.has_main_loop ? iterations_in(coarser) * 3 / 4 : 0;
  std::string unit;
  std::int64_t fewest = INT64_MAX;
  for (const auto* totals : {&a.analysis.kernels, &a.analysis.calls}) {
    for (const Total& total : *totals) {
      const std::int64_t in_a = count_of(a, total.name);
      const std::int64_t in_b = count_of(b, total.name);
      // Set-up makes a few calls too, and those are no work.
      const bool is_work = (totals == &a.analysis.kernels || function_info(total.name).may_wait()) &&
                           std::min(in_a, in_b) >= 1 && std::max(in_a, in_b) >= 3;
      // What is rarer than an iteration, and as frequent in both, may go by the clock.
      const bool follows_work =
          count_of(coarser, total.name) >= least || 5 * std::abs(in_a - in_b) > std::max(in_a, in_b) + 4;
      if (!is_work || !follows_work || in_a + in_b >= fewest) continue;
      unit = total.name;
      fewest = in_a + in_b;
    }
  }
  return unit;
}

void add_pace(Measures& measures, const AnalysedRun& run, const std::string& unit) {
  std::vector<Nanos> uses;
  for (const Call& one : run.analysis.timing.calls.all()) {
    const Command* command = run.analysis.timing.calls.command_of(one);
    if (unit.empty() || run.recording.name(one.name) == unit ||
        (command != nullptr && run.recording.name(command->name) == unit))
      uses.push_back(one.begin);
  }
  const Measure& work = measures[{wall, std::string(without_start_up)}];
  const Repeat totals = as_repeat(run);
  Measure measure{.count = std::max<std::int64_t>(std::ssize(uses), 1)};
  // The window cuts through a unit at either end. What is left beyond those, as in a stall, counts too.
  const Nanos between = uses.empty() ? 0 : uses.back() - uses.front();
  const Nanos own = std::max(std::min(between, work.time) / std::max<Nanos>(measure.count - 1, 1),
                             work.time / (measure.count + 1));
  // The other runs of a series did the same kind of work, in proportion to their commands.
  for (const Repeat& repeat : run.recording.repeats)
    measure.runs.push_back(static_cast<Nanos>(std::min<double>(
        static_cast<double>(own) * fraction(totals.commands + 1, repeat.commands + 1), latest_time)));
  if (measure.runs.empty()) measure.runs = {own};
  measure.time = usual_time(measure.runs);
  for (std::int64_t index = 1; index < std::ssize(uses); ++index) {
    if (ends_step(index, std::ssize(uses) - 1)) measure.progress.push_back(uses[index] - uses.front());
  }
  // Too few units tell no noise of their own, but the commands within them do.
  if (std::ssize(uses) < enough_steps) measure.progress = work.progress;
  measures[{wall, std::string(pace)}] = std::move(measure);
}

Measures measures_of_job(const AnalysedRun& run) {
  const Steady& steady = *run.analysis.steady;
  Measures measures;
  for_each_timed(run, [&](Change::Kind kind, NameId name, Nanos begin, Nanos time, std::int64_t count) {
    const Region* region = region_at(run.analysis.regions, begin);
    if (region == nullptr || !region->is_finished(Phase::iteration) ||
        region->iteration > steady.walls.size())
      return;
    Measure& measure = measures[{kind, std::string(run.recording.name(name))}];
    if (region->span == steady.budgets.span) measure.count += count;
    std::vector<Nanos>& samples = measure.iterations;
    samples.resize(steady.walls.size());
    samples[region->iteration - 1] = bounded_sum(samples[region->iteration - 1], time);
  });
  for (auto& [key, measure] : measures) measure.time = spread_of(measure.iterations).median;
  measures[{wall, "steady"}] = {steady.spread.median, std::ssize(steady.walls), {}, steady.walls};
  if (run.analysis.first) measures[{wall, "first"}].time = run.analysis.first->overall.wall();
  add_categories(measures, steady.budgets.overall);
  for (const Region& region : run.analysis.regions) {
    if (!region.is_finished(Phase::iteration)) continue;
    const Budget budget = budgets_of(run.analysis.activities, region).overall;
    for (const Category one : all_categories)
      measures[{category, std::string(word(one))}].iterations.push_back(budget[one]);
  }
  return measures;
}

}  // namespace cltare
