// From logged addresses to strides, sectors, banks and distinct bytes.
//
// The work-items of a warp are taken to make their nth turn at an access together, and their first turns
// stand for the later ones. An access's distinct bytes are the lesser of two bounds: its extent, and its
// requested bytes less the repeats that the log shows. Accesses whose extents overlap can't have more than
// their union.
#pragma once

#include "core/counting/count_log.h"

namespace cltare {

struct CountLog {
  std::span<const std::uint64_t> slots;
  const LogLayout& layout;

  [[nodiscard]] std::span<const std::uint64_t> row(std::size_t group, std::size_t item) const {
    return slots.subspan((group * layout.group_items + item) * layout.row_slots, layout.row_slots);
  }
};

struct AccessPatterns {
  std::vector<CountedAccess> accesses;  ///< One for each of the kernel's.
  double distinct_bytes = 0;
};

AccessPatterns find_access_patterns(const CountLog& log, const RewrittenKernel& kernel,
                                    const CapturedLaunch& launch);

}  // namespace cltare
