// What a traced program's own profiling events tell it.
#pragma once

#include "core/analysis/budgets/budget.h"

namespace cltare {

struct OwnTiming {
  std::int64_t commands = 0;  ///< Those whose timestamps it read.
  Interval span;
  /// The time between those timestamps, by what went on in it. Lone ones are taken to bound one stretch, as
  /// when a program subtracts the first command's START from the last one's END.
  Budget covered;
};

/// None if it read no two timestamps of commands whose times are known. O(r log r) for r reads.
std::optional<OwnTiming> find_own_timing(const Recording& recording, const Timing& timing,
                                         const Activities& activities);

}  // namespace cltare
