// From a study's values to places along an axis, with round ticks. No painting, so it is tested on its own.
#pragma once

#include "core/study/result.h"

namespace cltare {

struct Tick {
  double place = 0;
  std::string text;
};

/// A place is the value itself, its logarithm, or minus a row's number.
class ChartScale {
 public:
  ChartScale() = default;
  /// Covers `values`, with a margin. A plain scale also covers 0 if `from_zero`.
  ChartScale(const Axis& axis, const std::vector<double>& values, bool from_zero);

  [[nodiscard]] double place_of(double value) const;
  /// From 0 at the start to 1 at the end, and never outside.
  [[nodiscard]] double share_of(double value) const;

  [[nodiscard]] double start() const { return start_; }
  [[nodiscard]] double end() const { return end_; }
  /// In rising order.
  [[nodiscard]] std::vector<Tick> ticks() const;

 private:
  [[nodiscard]] std::vector<double> log_tick_values() const;
  [[nodiscard]] std::string text_of(double value) const;

  Axis axis_;
  double start_ = 0;
  double end_ = 1;
  bool is_whole_ = false;  ///< All values are whole numbers, so ticks are too.
};

}  // namespace cltare
