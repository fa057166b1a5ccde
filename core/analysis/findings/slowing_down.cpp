#include <fmt/core.h>

#include <algorithm>

#include "core/analysis/findings/rules.h"
#include "core/model/text.h"

namespace cltare::rules {
namespace {

/// Medians of up to 12 consecutive groups, so that single slow iterations don't count.
std::vector<Nanos> group_medians(const std::vector<Nanos>& walls) {
  const std::size_t groups = std::min<std::size_t>(walls.size(), 12);
  std::vector<Nanos> medians;
  for (std::size_t group = 0; group < groups; ++group) {
    medians.push_back(spread_of({walls.begin() + group * walls.size() / groups,
                                 walls.begin() + (group + 1) * walls.size() / groups})
                          .median);
  }
  return medians;
}

/// The share of all pairs in which the later value is the larger. Noise gives about a half.
double rising_share(const std::vector<Nanos>& values) {
  Nanos rising = 0;
  for (auto value = values.begin(); value != values.end(); ++value) {
    rising += std::count_if(value + 1, values.end(), [&](Nanos later) { return later > *value; });
  }
  return fraction(rising, std::ssize(values) * (std::ssize(values) - 1) / 2);
}

}  // namespace

void slowing_down(const SteadyRun& run, Findings& findings) {
  const std::vector<Nanos>& walls = run.steady.walls;
  if (walls.size() < 8 || rising_share(group_medians(walls)) < 0.85) return;
  const auto quarter = std::ssize(walls) / 4;
  const Nanos early = spread_of({walls.begin(), walls.begin() + quarter}).median;
  const Nanos late = spread_of({walls.end() - quarter, walls.end()}).median;
  Nanos cost = 0;
  for (const Nanos wall : walls) cost += wall - early;
  if (fraction(late, early) < 1.15 || cost < 20 * millisecond) return;

  Interval place;
  for (const Step& step : run.analysis.steps) {
    if (step.phase == Phase::iteration) place = hull(place, step.span);
  }
  findings.push_back({"slowing-down", Finding::Kind::steady, cost,
                      fmt::format("Over {} iterations the time rose steadily from {} to {}, by {}, so there "
                                  "is no true steady state.",
                                  walls.size(), format_duration(early), format_duration(late),
                                  format_percent(fraction(late - early, early))),
                      "Plug the machine in, let it cool and close other programs, and then measure again.",
                      place});
}

}  // namespace cltare::rules
