// The fourth stage of the analysis: the budgets of regions, and the spread of repeated ones.
#pragma once

#include "core/analysis/budgets/budget.h"
#include "core/analysis/budgets/regions.h"
#include "core/model/statistics.h"

namespace cltare {

/// The budgets of one or more regions. Each adds up to the same wall time.
struct Budgets {
  /// Where the devices marked their own parts of a region, this has the budget of the one that ended last,
  /// since otherwise one device's compute would hide another's stall. Elsewhere it has all devices together.
  Budget overall;
  std::vector<Budget> devices;
  DeviceIndex last_device = no_device;  ///< In the last region.
  Interval span;                        ///< From the first region to the last, with what is left out between.
};

/// The finished regions of a phase that repeats.
struct Steady {
  Budgets budgets;  ///< Of the one with the median wall time.
  /// The mean of the middle half by wall time, which moves less from one run to the next. Its last device is
  /// the one that is most often last, and its span is the median one's.
  Budgets typical;
  std::vector<Nanos> walls;  ///< Of all, in order.
  Spread spread;
};

/// Iterations with no events and no timed calls, each just before a profiled one.
struct Unprofiled {
  std::vector<Nanos> walls;
  Spread spread;
  /// The median of what the profiled neighbour took longer. None if that is within the noise.
  std::optional<Nanos> profiling_cost;
};

Budgets budgets_of(const Activities& activities, const Region& region);

/// The sum over the regions whose phase `counts`, as far as they lie within `range`.
Budgets budgets_within(const Activities& activities, const std::vector<Region>& regions, Interval range,
                       bool (*counts)(Phase) = is_measured);

// Each is none until such a region has finished.
std::optional<Steady> find_steady(const Activities& activities, const std::vector<Region>& regions,
                                  Phase phase);
std::optional<Unprofiled> find_unprofiled(const std::vector<Region>& regions);

}  // namespace cltare
