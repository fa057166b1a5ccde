// The charts as pictures: a title, the chart with its legend and units, and one line on how it was measured.
// Call these on the GUI thread.
#pragma once

#include <vector>

#include "core/analysis/comparison/comparison.h"
#include "core/report/flame_graph.h"
#include "ui/budget/budget_bars.h"
#include "ui/export/page.h"
#include "ui/timeline/excerpt.h"

namespace cltare {

/// The figures, the bars, the timeline and the advice together.
Picture overview_picture(const Shown& shown);
Picture timeline_picture(const Excerpt& excerpt);
Picture budget_picture(const Shown& shown, const std::vector<BarGroup>& groups, Scale scale);
Picture iterations_picture(const Shown& shown);
Picture flame_picture(const Snapshot& run, const std::vector<Flame>& flames, bool is_of_selection);
/// The curve has a point.
Picture split_picture(const Shown& shown);
Picture comparison_picture(const Snapshot& before, const Snapshot& after, const Comparison& comparison);

/// Each of a run's pictures that has something to show.
std::vector<Picture> all_pictures(const Shown& shown);

}  // namespace cltare
