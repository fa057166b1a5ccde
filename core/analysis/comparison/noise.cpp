#include "core/analysis/comparison/noise.h"

#include <cmath>
#include <numeric>

#include "core/model/statistics.h"

namespace cltare {
namespace {

constexpr std::size_t least_iterations = 5;
constexpr std::size_t least_parts = 5;
constexpr Nanos most_parts = 12;
/// Of the time, for its parts to speak for it.
constexpr double least_share_in_parts = 1.0 / 3;
/// No two runs agree better than this.
constexpr double least_noise = 0.02;
constexpr double largest_factor_of_noise = 1.5;

/// Counts the slowest of four or more as the next slowest, and gives how many it has changed.
std::size_t winsorise_slowest(std::vector<Nanos>& runs) {
  if (runs.size() < 4) return 0;
  std::ranges::sort(runs);
  runs.back() = runs[runs.size() - 2];
  return 1;
}

/// For a two-sided interval of 90%, by Fisher's series.
double students_t(double freedom) {
  return 1.645 + 1.524 / freedom + 1.420 / (freedom * freedom) + 0.983 / (freedom * freedom * freedom);
}

/// As a share of the time. A single run is taken to be as noisy as those of the other side.
std::optional<double> noise_of_runs(const Measure& before, const Measure& after) {
  double squares = 0;
  double freedom = 0;
  double weights = 0;
  for (std::vector<Nanos> runs : {before.runs, after.runs}) {
    const Nanos usual = usual_time(runs);
    const std::size_t kept = std::max<std::size_t>(runs.size() - winsorise_slowest(runs), 1);
    for (const Nanos time : runs) squares += std::pow(fraction(time - usual, usual), 2);
    freedom += static_cast<double>(kept - 1);
    weights += 1 / static_cast<double>(kept);
  }
  if (freedom < 2) return std::nullopt;
  return students_t(freedom) * std::sqrt(squares / freedom * weights);
}

std::optional<Nanos> noise_of_iterations(const Measure& before, const Measure& after) {
  if (std::min(before.iterations.size(), after.iterations.size()) < least_iterations) return std::nullopt;
  const Spread a = spread_of(before.iterations);
  const Spread b = spread_of(after.iterations);
  const Nanos middle = (a.upper_quartile - a.lower_quartile + b.upper_quartile - b.lower_quartile) / 2;
  // The quartiles of a few samples lie close together by chance.
  constexpr std::size_t enough_for_quartiles = 8;
  return std::min(a.count, b.count) >= enough_for_quartiles
             ? middle
             : std::max(middle, (a.high - a.low + b.high - b.low) / 4);
}

/// After `done` of `all` steps.
double progress_at(const std::vector<Nanos>& progress, std::size_t done, std::size_t all) {
  const std::size_t whole = done * progress.size() / all;
  const Nanos from = whole > 0 ? progress[whole - 1] : 0;
  const Nanos next = whole < progress.size() ? progress[whole] - from : 0;
  return static_cast<double>(from) + static_cast<double>(next) *
                                         static_cast<double>(done * progress.size() % all) /
                                         static_cast<double>(all);
}

/// As a share of the time.
std::optional<double> noise_of_parts(const Measure& before, const Measure& after) {
  const std::size_t steps = std::min(before.progress.size(), after.progress.size());
  if (steps == 0 || fraction(before.progress.back(), before.time) < least_share_in_parts) return std::nullopt;
  std::vector<double> log_ratios;
  const double part = static_cast<double>(before.progress.back()) / most_parts;
  for (std::size_t from = 0, to = 1; to <= steps; ++to) {
    const auto length_in = [&](const Measure& one) {
      return progress_at(one.progress, to, steps) - progress_at(one.progress, from, steps);
    };
    if (length_in(before) < 0.9 * part || length_in(before) <= 0 || length_in(after) <= 0) continue;
    log_ratios.push_back(std::log(length_in(after) / length_in(before)));
    from = to;
  }
  if (log_ratios.size() < least_parts) return std::nullopt;
  std::vector<double> jumps;
  for (std::size_t index = 1; index < log_ratios.size(); ++index)
    jumps.push_back(std::abs(log_ratios[index] - log_ratios[index - 1]));
  std::ranges::sort(jumps);
  // The median jump of normal noise is about one standard deviation.
  return std::min(2 * jumps[(jumps.size() - 1) / 2], 1.0);
}

}  // namespace

Nanos usual_time(std::vector<Nanos> runs) {
  winsorise_slowest(runs);
  return std::reduce(runs.begin(), runs.end(), Nanos{0}, bounded_sum) / std::max<Nanos>(std::ssize(runs), 1);
}

std::optional<Nanos> noise_between(const Measure& before, const Measure& after) {
  // A share is of the ratio between the two, so this reaches from the later time toward the earlier.
  const auto of_share = [&](double share) {
    const double relative_margin = after.time >= before.time ? -std::expm1(-share) : std::expm1(share);
    return static_cast<Nanos>(
        std::min<double>(static_cast<double>(after.time) * relative_margin, latest_time));
  };
  std::optional<Nanos> noise = noise_of_iterations(before, after);
  if (const auto share = noise_of_runs(before, after)) {
    noise = of_share(*share);
  } else if (const auto share_of_parts = noise_of_parts(before, after)) {
    noise = of_share(*share_of_parts) + std::min(before.unseen_noise, after.unseen_noise);
  }
  return noise ? std::optional(std::max(*noise, of_share(least_noise))) : std::nullopt;
}

std::optional<bool> is_significant(Nanos before, Nanos after, std::optional<Nanos> noise) {
  if (!noise) return std::nullopt;
  if (std::abs(after - before) > *noise) return true;
  const auto [shorter, longer] = std::minmax(before, after);
  return static_cast<double>(longer) <= largest_factor_of_noise * static_cast<double>(shorter)
             ? std::optional(false)
             : std::nullopt;
}

std::optional<bool> differs(const std::vector<Nanos>& before, const std::vector<Nanos>& after) {
  const Measure a{.time = spread_of(before).median, .iterations = before};
  const Measure b{.time = spread_of(after).median, .iterations = after};
  return is_significant(a.time, b.time, noise_between(a, b));
}

}  // namespace cltare
