// Iterations that don't all take the same time.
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

}  // namespace

void first_run_cost(const Iterations& run, Findings& findings) {
  if (!run.analysis.first) return;
  const Budget& first = run.analysis.first->overall;
  const Nanos later = std::max<Nanos>(run.steady.spread.median, 1);
  const Nanos extra = first.wall() - later;
  if (extra < least_first_run_cost || fraction(extra, later) < least_first_run_growth) return;
  const auto growth = [&](Category category) {
    return first[category] - run.steady.budgets.overall[category];
  };
  const Category cause = std::ranges::max(all_categories, {}, growth);
  const Nanos iterations = (times_one_off_cost * extra + later - 1) / later;
  findings.push_back({evidence::FirstRunCost{first.wall(), later, cause, growth(cause), iterations}, extra,
                      run.analysis.first->span, Finding::Kind::first_run});
}

void slowing_down(const Iterations& run, Findings& findings) {
  const std::vector<Nanos>& walls = run.steady.walls;
  if (walls.size() < least_iterations_for_trend || rising_share(group_medians(walls)) < least_rising_share)
    return;
  const auto quarter = std::ssize(walls) / 4;
  const Nanos early = spread_of({walls.begin(), walls.begin() + quarter}).median;
  const Nanos late = spread_of({walls.end() - quarter, walls.end()}).median;
  Nanos cost = 0;
  for (const Nanos wall : walls) cost += wall - early;
  if (fraction(late, early) < least_slowdown || cost < least_time_lost) return;
  Interval place;
  for (const Region& region : run.analysis.regions) {
    if (region.phase == Phase::iteration) place = hull(place, region.span);
  }
  findings.push_back({evidence::SlowingDown{std::ssize(walls), early, late}, cost, place});
}

}  // namespace cltare::rules
