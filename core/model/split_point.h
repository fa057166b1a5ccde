// The dots above the slider, and what a file keeps of them.
#pragma once

#include <optional>

#include "core/model/statistics.h"

namespace cltare {

struct SplitPoint {
  /// A search measures its splits in turn, so that they all meet the same noise.
  enum class Age : std::uint8_t { since_search, in_search, before_search };

  double percent = 0;  ///< Of the first device.
  Nanos time = 0;
  Spread spread;      ///< Of a run's iterations, or of the medians of several runs.
  double margin = 1;  ///< The factor by which another measurement could miss the middle half by chance.
  Age age = Age::since_search;
  bool has_other_cores = false;  ///< It had a core more or less than a search then chose.

  [[nodiscard]] bool is_one_device() const { return percent <= 0 || percent >= 100; }
  /// Whether it was measured under the same conditions as the latest points.
  [[nodiscard]] bool is_comparable() const { return age != Age::before_search && !has_other_cores; }
  bool operator==(const SplitPoint&) const = default;
};

/// What the window showed beside a job's run when it was saved.
struct SavedPage {
  std::vector<SplitPoint> points;
  std::optional<double> chosen;  ///< By the latest search.
  bool has_cold_run = false;     ///< The first of the earlier runs gave the first result.

  bool operator==(const SavedPage&) const = default;
};

}  // namespace cltare
