// One job's measured times against the first of two devices' share, and what follows from them.
#pragma once

#include "core/analysis/analysis.h"

namespace cltare {

struct SplitPoint {
  double percent = 0;  ///< Of the first device.
  Nanos time = 0;
  Spread spread;                 ///< Of a run's iterations, or of the medians of an auto split's trials.
  bool has_other_cores = false;  ///< A trial with a core more or less than the search then chose.

  [[nodiscard]] bool is_one_device() const { return percent <= 0 || percent >= 100; }
  bool operator==(const SplitPoint&) const = default;
};

/// Whether the middle halves lie apart, by more than two runs of one split would.
bool is_clearly_faster(const SplitPoint& a, const SplitPoint& b);

class SplitCurve {
 public:
  SplitCurve() = default;
  explicit SplitCurve(const AnalysedRun& run) { add(run); }

  /// Adds the iterations and trials of a complete job on two devices, in place of earlier ones at those
  /// splits.
  void add(const AnalysedRun& run);

  /// Says of the splits so far that they had other cores than those to come.
  void mark_other_cores();

  /// By percent.
  [[nodiscard]] const std::vector<SplitPoint>& points() const { return points_; }
  /// The nearest within `reach` percentage points, or null.
  [[nodiscard]] const SplitPoint* at(double percent, double reach = same_split) const;
  /// Null until there are two points. A split is the best only if it clearly beats each device alone.
  [[nodiscard]] const SplitPoint* best() const;
  /// Whether an auto split has looked for the best, so that no split between the points is likely to beat it.
  [[nodiscard]] bool is_searched() const { return chosen_.has_value(); }

  bool operator==(const SplitCurve&) const = default;

 private:
  static constexpr double same_split = 0.25;

  void put(const SplitPoint& point);

  std::vector<SplitPoint> points_;
  std::optional<double> chosen_;
};

/// Whether two plans differ in nothing that their times depend on, but for their split.
bool is_same_job(const Plan& a, const Plan& b);

}  // namespace cltare
