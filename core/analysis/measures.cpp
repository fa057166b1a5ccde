#include "core/analysis/measures.h"

namespace cltare {
namespace {

using enum Change::Kind;

/// Neighbouring iterations share their luck, so thousands of them tell no more than a few dozen groups do.
constexpr std::int64_t most_parts = 24;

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

/// Each call's and each kernel's total. With `wants_samples`, its occurrences are parted in their order.
void add_totals(Measures& measures, const AnalysedRun& run, bool wants_samples) {
  struct Counter {
    Measure* measure = nullptr;
    std::int64_t records = 0;
    std::int64_t seen = 0;
  };
  std::map<std::pair<Change::Kind, NameId>, Counter> counters;
  for_each_timed(run, [&](Change::Kind kind, NameId name, Nanos /*begin*/, Nanos time, std::int64_t count) {
    Counter& counter = counters[{kind, name}];
    if (counter.records++ == 0) counter.measure = &measures[{kind, std::string(run.recording.name(name))}];
    counter.measure->time = bounded_sum(counter.measure->time, time);
    counter.measure->count += count;
  });
  if (!wants_samples) return;
  for_each_timed(
      run, [&](Change::Kind kind, NameId name, Nanos /*begin*/, Nanos time, std::int64_t /*count*/) {
        auto& [measure, records, seen] = counters[{kind, name}];
        const std::int64_t parts = std::min(records, most_parts);
        const std::int64_t part = seen++ * parts / records;
        const auto start = [&, all = records](std::int64_t of) { return (of * all + parts - 1) / parts; };
        measure->samples.resize(parts);
        measure->samples[part] = bounded_sum(
            measure->samples[part], bounded_product(time, records) / (start(part + 1) - start(part)));
      });
}

/// For each part of the later iterations, what all of them would take at its pace. Loops that run side by
/// side share the time.
std::vector<Budget> paces_of(const Analysis& analysis, Nanos all_time) {
  std::vector<Budget> paces(std::min(analysis.loops.front().count() - 1, most_parts));
  Nanos spans = 0;
  for (const Loop& loop : analysis.loops)
    spans += loop.is_inner ? 0 : loop.span_of(1, loop.count() - 1).length();
  for (const Loop& loop : analysis.loops) {
    const std::size_t later = loop.iterations.size() - 1;
    for (std::size_t part = 0; !loop.is_inner && part < paces.size(); ++part) {
      const std::size_t from = part * later / paces.size();
      const std::size_t count = std::max<std::size_t>((part + 1) * later / paces.size() - from, 1);
      const double scale =
          static_cast<double>(later) / static_cast<double>(count) * std::min(fraction(all_time, spans), 1.0);
      Budget budget;
      budget.add(analysis.activities.together(), loop.span_of(1 + from, from + count), Category::host);
      for (const Category one : all_categories)
        paces[part].add(one, static_cast<Nanos>(static_cast<double>(budget[one]) * scale));
    }
  }
  return paces;
}

void add_loops(Measures& measures, const Analysis& analysis) {
  Interval looping;
  for (const Loop& loop : analysis.loops) looping = hull(looping, loop.span_of(1, loop.count() - 1));
  const std::vector<Budget> paces = paces_of(analysis, looping.length());
  // Each sample is the whole, with the loops' mean pace replaced by that part's.
  const auto add_samples = [&](Measure& measure, const auto& time_in) {
    Nanos mean = 0;
    for (const Budget& pace : paces) mean += time_in(pace) / std::ssize(paces);
    for (const Budget& pace : paces) measure.samples.push_back(measure.time - mean + time_in(pace));
    return mean;
  };
  Budget inside;
  inside.add(analysis.activities.together(), looping, Category::host);
  Measure& work = measures[{wall, std::string(without_start_up)}] = {looping.length()};
  for (const Category one : all_categories) {
    if (one <= Category::copy || one == Category::wait)
      work.time += analysis.total.overall[one] - inside[one];
    // The iterations tell nothing about the noise of what mostly goes on outside them.
    Measure& measure = measures[{category, std::string(word(one))}];
    if (2 * add_samples(measure, [&](const Budget& pace) { return pace[one]; }) < measure.time)
      measure.samples.clear();
  }
  add_samples(work, [](const Budget& pace) { return pace.wall(); });

  const Loop& longest = analysis.loops.front();
  const std::vector<Nanos>& walls = longest.later.walls;
  Measure& steady = measures[{wall, "steady"}] = {longest.later.spread.median, {}, longest.count()};
  const auto start = [&](std::size_t part) { return walls.begin() + part * walls.size() / paces.size(); };
  for (std::size_t part = 0; part < paces.size(); ++part)
    steady.samples.push_back(spread_of({start(part), start(part + 1)}).median);
}

Measures measures_of_whole_run(const AnalysedRun& run, bool with_loops) {
  Measures measures;
  measures[{wall, "total"}].time = run.analysis.total.overall.wall();
  add_categories(measures, run.analysis.total.overall);
  add_totals(measures, run, with_loops);
  if (with_loops) add_loops(measures, run.analysis);
  return measures;
}

Measures measures_of_iterations(const AnalysedRun& run, const Steady& steady) {
  Measures measures;
  for_each_timed(run, [&](Change::Kind kind, NameId name, Nanos begin, Nanos time, std::int64_t count) {
    const Region* region = region_at(run.analysis.regions, begin);
    if (region == nullptr || !region->is_finished(Phase::iteration) ||
        region->iteration > steady.walls.size())
      return;
    Measure& measure = measures[{kind, std::string(run.recording.name(name))}];
    if (region->span == steady.budgets.span) measure.count += count;
    std::vector<Nanos>& samples = measure.samples;
    samples.resize(steady.walls.size());
    samples[region->iteration - 1] = bounded_sum(samples[region->iteration - 1], time);
  });
  for (auto& [key, measure] : measures) measure.time = spread_of(measure.samples).median;
  measures[{wall, "steady"}] = {steady.spread.median, steady.walls, std::ssize(steady.walls)};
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

}  // namespace

Measures measures_of(const AnalysedRun& run, bool with_loops) {
  return run.analysis.steady ? measures_of_iterations(run, *run.analysis.steady)
                             : measures_of_whole_run(run, with_loops);
}

}  // namespace cltare
