#pragma once

#include <vector>

#include "core/model/time.h"

namespace cltare {

/// Each figure is one of the samples, so it is a time that really occurred.
struct Spread {
  std::size_t count = 0;
  Nanos low = 0;
  Nanos lower_quartile = 0;
  Nanos median = 0;  ///< The lower one of an even count.
  Nanos upper_quartile = 0;
  Nanos high = 0;

  /// Whether the middle half of the samples spans more than a tenth of their median.
  [[nodiscard]] bool is_noisy() const { return 10 * (upper_quartile - lower_quartile) > median; }
  bool operator==(const Spread&) const = default;
};

/// The 99th percentile's position among `count` sorted samples.
constexpr std::size_t tail_rank(std::size_t count) {
  return (count * 99 + 99) / 100 - 1;
}

/// All zero for no samples.
Spread spread_of(std::vector<Nanos> samples);

}  // namespace cltare
