#include "core/study/estimate.h"

#include <cmath>

#include "core/model/statistics.h"
#include "core/model/text.h"

namespace cltare {
namespace {

/// Enough for their medians to show how runs differ, though not for a confidence interval.
constexpr std::size_t few_runs = 3;

/// How many of `count` sorted values to leave out at each end. Each lies below the true median with a chance
/// of a half, so this needs no assumption about their distribution.
std::size_t outside_interval(std::size_t count) {
  constexpr double risk_per_side = 0.035;
  const auto n = static_cast<double>(count);
  double log_chance = -n * std::log(2.0);  // Of exactly `left_out` below the median.
  double risk = std::exp(log_chance);
  for (std::size_t left_out = 0;; ++left_out) {
    const auto k = static_cast<double>(left_out);
    log_chance += std::log((n - k) / (k + 1));
    risk += std::exp(log_chance);
    if (risk > risk_per_side) return left_out;
  }
}

}  // namespace

Estimate estimate_of(const std::vector<std::vector<Nanos>>& runs) {
  std::vector<Nanos> medians;
  std::vector<Nanos> all;
  for (const std::vector<Nanos>& samples : runs) {
    if (!samples.empty()) medians.push_back(spread_of(samples).median);
    all.insert(all.end(), samples.begin(), samples.end());
  }
  if (all.empty()) return {};
  std::ranges::sort(medians);
  std::ranges::sort(all);
  Estimate estimate{medians[(medians.size() - 1) / 2], all.front(),    all.back(),
                    all[tail_rank(all.size())],        medians.size(), all.size()};
  if (medians.size() >= few_runs) {
    const std::size_t left_out = outside_interval(medians.size());
    estimate.low = medians[left_out];
    estimate.high = medians[medians.size() - 1 - left_out];
  }
  return estimate;
}

double margin_of(const Estimate& estimate) {
  if (estimate.samples < 3) return INFINITY;
  // A whole run can be off, and the fewer runs there are, the less they show of that.
  if (estimate.runs < few_runs) return 1.5;
  return estimate.runs >= least_runs ? 1.02 : 1.2;
}

bool is_clearly_faster(const Estimate& a, const Estimate& b) {
  return static_cast<double>(a.high) * std::max(margin_of(a), margin_of(b)) < static_cast<double>(b.low);
}

std::string describe_difference(const Estimate& own, const Estimate& other) {
  if (is_clearly_faster(own, other)) return format_number(fraction(other.median, own.median)) + "× faster";
  if (is_clearly_faster(other, own)) return format_number(fraction(own.median, other.median)) + "× slower";
  return std::min(own.runs, other.runs) < least_runs ? "too few runs" : "within noise";
}

std::string format_estimate(const Estimate& estimate) {
  if (estimate.samples < 2) return format_duration(estimate.median);
  const Nanos side = std::max(estimate.high - estimate.median, estimate.median - estimate.low);
  return format_duration(estimate.median) + " ±" +
         format_fixed(std::ceil(100 * fraction(side, estimate.median)), 0) + "%";
}

}  // namespace cltare
