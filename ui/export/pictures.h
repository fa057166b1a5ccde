// The charts as pictures that explain themselves: title, result, job and devices above, legend and units
// within. Call these on the GUI thread.
#pragma once

#include <vector>

#include "core/analysis/comparison.h"
#include "ui/budget/budget_chart.h"
#include "ui/export/page.h"
#include "ui/timeline/excerpt.h"

namespace cltare {

Picture timeline_picture(const Excerpt& excerpt);
/// `selection` takes the first chart's place.
Picture budget_picture(const Shown& shown, Scale scale, const std::optional<BarGroup>& selection = {});
Picture comparison_picture(const Snapshot& before, const Snapshot& after, const Comparison& comparison);
Picture iterations_picture(const Shown& shown);

/// Each chart, and one picture of them together.
std::vector<Picture> all_pictures(const Shown& shown);

}  // namespace cltare
