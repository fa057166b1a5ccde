// Iterations that don't all take the same time.
#include <cmath>

#include "core/analysis/findings/rules.h"

namespace cltare::rules {
namespace {

/// Any process takes some time to start. Below this nobody notices it.
constexpr Nanos least_first_run_cost = 250 * millisecond;
constexpr double least_first_run_growth = 0.5;
/// A one-off cost stops mattering once the iterations take this many times as long as it does.
constexpr Nanos times_one_off_cost = 9;

constexpr std::size_t least_iterations_for_trend = 8;
constexpr std::size_t most_groups = 12;
constexpr double least_rising_share = 0.85;
constexpr double least_slowdown = 1.15;
constexpr Nanos least_time_lost = 20 * millisecond;

// A program has no set-up in its first iteration, and shares the machine with its own other work.
constexpr Nanos least_first_iteration_cost = 100 * millisecond;
constexpr double least_steady_slowdown_of_program = 1.5;
constexpr double least_sudden_slowdown = 3;
constexpr double least_share_of_run_lost = 0.02;

/// Medians of consecutive groups, so that single slow iterations don't count.
std::vector<Nanos> group_medians(const std::vector<Nanos>& walls) {
  const std::size_t groups = std::min(walls.size(), most_groups);
  const auto start = [&](std::size_t group) { return walls.begin() + group * walls.size() / groups; };
  std::vector<Nanos> medians;
  for (std::size_t group = 0; group < groups; ++group)
    medians.push_back(spread_of({start(group), start(group + 1)}).median);
  return medians;
}

/// The share of all pairs in which the later value is the larger. Noise gives about a half.
double rising_share(const std::vector<Nanos>& values) {
  Nanos rising = 0;
  for (auto value = values.begin(); value != values.end(); ++value)
    rising += std::count_if(value + 1, values.end(), [&](Nanos later) { return later > *value; });
  return fraction(rising, std::ssize(values) * (std::ssize(values) - 1) / 2);
}

/// None unless the first costs at least `least_extra` more.
std::optional<evidence::FirstRunCost> cost_of_first(const Budget& first, const Steady& steady,
                                                    Nanos least_extra) {
  const Nanos later = std::max<Nanos>(steady.typical.overall.wall(), 1);
  const Nanos extra = first.wall() - later;
  if (extra < least_extra || fraction(extra, later) < least_first_run_growth) return std::nullopt;
  const auto growth = [&](Category category) { return first[category] - steady.budgets.overall[category]; };
  const Category cause = std::ranges::max(all_categories, {}, growth);
  return {{first.wall(), later, cause, growth(cause), (times_one_off_cost * extra + later - 1) / later}};
}

evidence::SlowingDown trend_of(const std::vector<Nanos>& times) {
  const auto quarter = std::ssize(times) / 4;
  return {std::ssize(times), spread_of({times.begin(), times.begin() + quarter}).median,
          spread_of({times.end() - quarter, times.end()}).median};
}

struct Slowdown {
  evidence::SlowingDown trend;
  std::size_t onset = 0;  ///< A position among the times.
  Nanos cost = 0;
};

/// Of times that rise steadily, or jump and stay up.
std::optional<Slowdown> slowdown_in(const std::vector<Nanos>& times) {
  if (times.size() < least_iterations_for_trend) return std::nullopt;
  const std::vector<Nanos> groups = group_medians(times);
  const auto quarter = std::ssize(groups) / 4;
  Slowdown found{trend_of(times)};
  // It may have begun within the first quarter.
  if (times.size() >= least_iterations_for_trend * most_groups / 2)
    found.trend.early = std::min(found.trend.early, groups[0]);
  const Nanos early = found.trend.early;
  const bool has_risen = rising_share(groups) >= least_rising_share &&
                         fraction(found.trend.late, early) >= least_steady_slowdown_of_program;
  if (!has_risen &&
      fraction(*std::min_element(groups.end() - quarter, groups.end()), early) < least_sudden_slowdown)
    return std::nullopt;
  // The onset is the cut that leaves the fewest times on its wrong side.
  const auto slow =
      static_cast<Nanos>(std::sqrt(static_cast<double>(early) * static_cast<double>(found.trend.late)));
  std::int64_t lead = 0;
  std::int64_t best_lead = 0;
  for (std::size_t index = 0; index + 1 < times.size(); ++index) {
    lead += times[index] <= slow ? 1 : -1;
    if (lead <= best_lead) continue;
    best_lead = lead;
    found.onset = index + 1;
  }
  for (std::size_t group = 0; group < groups.size(); ++group)
    found.cost = bounded_sum(found.cost, bounded_product(Interval{early, groups[group]}.length(),
                                                         std::ssize(times) / std::ssize(groups)));
  return found;
}

std::optional<Finding> slowing_launches(const AnalysedRun& run, const LaunchTotal& launches) {
  std::vector<Nanos> times;
  for (const Interval& sample : launches.samples) times.push_back(sample.length());
  std::optional<Slowdown> found = slowdown_in(times);
  if (!found) return std::nullopt;
  found->trend.iterations = launches.timed;
  const Interval onset = launches.samples[found->onset];
  return Finding{
      evidence::ProgramSlowingDown{
          found->trend, static_cast<std::int64_t>(found->onset) * launches.stride + 1,
          onset.begin - origin_of(run.analysis), std::string(run.recording.name(launches.name)), true},
      std::min(bounded_product(found->cost, launches.stride), launches.variant.time.value_or(0)), onset,
      Finding::Kind::steady, launches.site != SiteId{} ? std::vector{launches.site} : std::vector<SiteId>{}};
}

std::optional<Finding> slowing_loop(const AnalysedRun& run, const Loop& loop) {
  // Threads that share a driver or a device hold each other up, which is no growth.
  const auto competes = [&](const Loop& other) {
    return other.thread != loop.thread && !overlap(other.extent, loop.extent).empty();
  };
  if (std::ranges::any_of(run.analysis.loops, competes)) return std::nullopt;
  std::optional<Slowdown> found = slowdown_in(loop.later.walls);
  if (!found) return std::nullopt;
  const std::size_t count = loop.iterations.size();
  const Interval onset = loop.span_of(found->onset + 1, found->onset + 1);
  const auto compute_in = [&](std::size_t from) {
    Budget budget;
    budget.add(run.analysis.activities.together(), loop.span_of(from, from + count / 4 - 1), Category::host);
    return budget[Category::compute] / static_cast<Nanos>(count / 4);
  };
  const bool is_compute =
      2 * (compute_in(count - count / 4) - compute_in(1)) > found->trend.late - found->trend.early;
  found->trend.iterations = loop.count();
  return Finding{evidence::ProgramSlowingDown{found->trend, static_cast<std::int64_t>(found->onset) + 2,
                                              onset.begin - origin_of(run.analysis), "", is_compute},
                 found->cost,
                 onset,
                 Finding::Kind::steady,
                 {loop.site}};
}

}  // namespace

void first_run_cost(const Iterations& run, Findings& findings) {
  if (!run.analysis.first) return;
  if (const auto seen = cost_of_first(run.analysis.first->overall, run.steady, least_first_run_cost))
    findings.push_back({.evidence = *seen,
                        .cost = seen->first - seen->later,
                        .place = run.analysis.first->span,
                        .kind = Finding::Kind::first_run,
                        .saving = seen->first - seen->later});
}

void first_iteration_cost(const UsersCalls& run, Findings& findings) {
  const Loop* loop = run.analysis.main_loop();
  if (loop == nullptr || run.recording.program()->records_after > 0) return;
  const auto seen = cost_of_first(loop->first.overall, loop->later, least_first_iteration_cost);
  // A later one that takes about as long has the same cause, such as a check in every tenth.
  if (!seen || 2 * (seen->first - loop->later.spread.high) < seen->first - seen->later) return;
  const Analysis& analysis = run.analysis;
  Blame blame(analysis);
  blame.add(
      total_sites(run.recording, analysis.timing, analysis.activities, analysis.sites, loop->first.span),
      {seen->cause});
  if (blame.sites().empty()) blame.add(loop->site, 0);
  findings.push_back({evidence::FirstIteration{*seen}, seen->first - seen->later, loop->first.span,
                      Finding::Kind::first_run, blame.sites()});
}

void program_slowing_down(const Whole<UsersCalls>& run, Findings& findings) {
  std::optional<Finding> worst;
  const auto consider = [&](const std::optional<Finding>& found, Nanos margin) {
    if (found && found->cost >= least_time_lost && found->cost > (worst ? margin * worst->cost : 0) &&
        fraction(found->cost, run.analysis.total.overall.wall()) >= least_share_of_run_lost)
      worst = found;
  };
  for (const LaunchTotal& launches : run.analysis.by_site.launches)
    consider(slowing_launches(run, launches), 1);
  // A kernel says more than the loop that it is in, unless it explains under half of that.
  for (const Loop& loop : run.analysis.loops) consider(slowing_loop(run, loop), 2);
  if (worst) findings.push_back(*worst);
}

void slowing_down(const Iterations& run, Findings& findings) {
  const std::vector<Nanos>& walls = run.steady.walls;
  if (walls.size() < least_iterations_for_trend || rising_share(group_medians(walls)) < least_rising_share)
    return;
  const auto [count, early, late] = trend_of(walls);
  Nanos cost = 0;
  for (const Nanos wall : walls) cost += wall - early;
  if (fraction(late, early) < least_slowdown || cost < least_time_lost) return;
  Interval place;
  for (const Region& region : run.analysis.regions) {
    if (region.phase == Phase::iteration) place = hull(place, region.span);
  }
  findings.push_back({evidence::SlowingDown{count, early, late}, cost, place});
}

}  // namespace cltare::rules
