// What each remedy saves, and so which findings matter and which comes first.
#pragma once

#include "core/analysis/findings/rules.h"

namespace cltare {

/// Whether it is worth showing: it is not about time, or concerns 2% of the run or of its loop.
bool matters(const AnalysedRun& run, const Finding& finding);

/// A traced program's wall time without cltare, and with those remedies.
Nanos untraced_time(const AnalysedRun& run, const std::vector<Edit>& remedies);

/// Replays it with each remedy, which gives the findings their savings, and with all together.
Prediction predict(const AnalysedRun& run, Nanos untraced, Findings& findings);

/// Without those that are too small to matter, in the order of the JSON report, and with `within` set.
Findings arranged(const AnalysedRun& run, Findings findings);

/// The positions of those that are within no other, in the order in which to show them.
std::vector<std::size_t> by_saving(const Findings& findings);

}  // namespace cltare
