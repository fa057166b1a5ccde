// Cuts work into launches of about a tenth of a second. A GPU that drives a display freezes it
// during a launch, and is reset after a few seconds of that.
#pragma once

#include <cstdint>

#include "core/model/time.h"

namespace cltare {

/// A rectangle of work-groups.
struct Block {
  std::int64_t row = 0;
  std::int64_t column = 0;
  std::int64_t rows = 0;
  std::int64_t columns = 0;

  [[nodiscard]] std::int64_t groups() const { return rows * columns; }
  bool operator==(const Block&) const = default;
};

/// Learns one kernel's speed on one device.
class LaunchPacer {
 public:
  static constexpr Nanos target = 100 * millisecond;
  /// The default job, which takes even the naive kernel on a weak GPU under a second.
  static constexpr double first_flops = 2.2e9;

  /// The block of `whole` after `previous`, which is empty at first. Empty when none is left. Fewer than
  /// `least_groups` would leave compute units idle without ending any sooner.
  [[nodiscard]] Block next(const Block& whole, const Block& previous, double flops_per_group,
                           std::int64_t least_groups) const;

  void observe(double flops, Nanos time);

 private:
  double flops_per_launch_ = first_flops;
};

}  // namespace cltare
