// Finds the fastest split of a job from a few runs. It runs nothing itself.
#pragma once

#include <functional>
#include <optional>

#include "core/model/plan.h"

namespace cltare {

/// Of one iteration.
struct SplitTimes {
  Nanos wall = 0;
  std::vector<Nanos> busy;  ///< For each share, with its transfers and whatever the others cost it.
};

/// None if the devices can't hold that split.
using MeasureSplit = std::function<std::optional<SplitTimes>(const Split& split)>;

/// Begins from the plan's own shares, which must fit.
SplitChoice search_split(const Plan& plan, const MeasureSplit& measure);

}  // namespace cltare
