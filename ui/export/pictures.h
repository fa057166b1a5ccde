// The charts as pictures that explain themselves: title, result, job and devices above, legend and units
// within. Call these on the GUI thread.
#pragma once

#include <vector>

#include "ui/budget/budget_chart.h"
#include "ui/export/page.h"
#include "ui/timeline/timeline_panel.h"

namespace cltare {

Picture timeline_picture(const Excerpt& excerpt);
Picture budget_picture(const Shown& shown, Scale scale);
Picture iterations_picture(const Shown& shown);

/// Each chart, and one picture of them together.
std::vector<Picture> all_pictures(const Shown& shown);

}  // namespace cltare
