// A time with its uncertainty. Iterations of one run share their luck, such as where their threads and pages
// landed, so the runs are what is counted.
#pragma once

#include <string>
#include <vector>

#include "core/model/time.h"

namespace cltare {

/// The fewest runs whose medians give a confidence interval.
constexpr std::size_t least_runs = 5;

struct Estimate {
  Nanos median = 0;  ///< Of the runs' medians.
  /// A confidence interval of at least 93% for it. With too few runs for that, the range of their medians, or
  /// of all samples for one or two runs.
  Nanos low = 0;
  Nanos high = 0;
  Nanos tail = 0;  ///< The 99th percentile of all samples.
  std::size_t runs = 0;
  std::size_t samples = 0;

  /// Whether more runs would tell nothing new.
  [[nodiscard]] bool is_tight() const { return runs >= least_runs && high - low <= median / 20; }
};

/// Takes each run's samples. All zero if there are none.
Estimate estimate_of(const std::vector<std::vector<Nanos>>& runs);

/// The factor by which another estimate of the same time could miss its interval by chance.
double margin_of(const Estimate& estimate);

/// Whether `a` is less than `b` by more than the noise. Both ways can be false.
bool is_clearly_faster(const Estimate& a, const Estimate& b);

/// `own` against `other`: "2.35× faster", "1.20× slower", "within noise" or "too few runs".
std::string describe_difference(const Estimate& own, const Estimate& other);

/// "12.3 ms ±2%", with the wider side of the interval.
std::string format_estimate(const Estimate& estimate);

}  // namespace cltare
