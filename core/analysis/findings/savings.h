// Which remedy each finding gets, what that saves, and so which findings matter and which comes first.
#pragma once

#include "core/analysis/findings/rules.h"

namespace cltare {

/// Whether it is worth showing: it is not about time, or concerns 2% of the run or of its loop.
bool matters(const ProfiledRun& run, const Finding& finding);

/// A traced program's wall time without cltare, and with those edits. 0 for a job. It needs only the graph,
/// the regions and the prices.
Nanos untraced_time(const ProfiledRun& run, std::vector<Edit> edits);

/// Applies all rules. The findings are those that matter, in the order of the JSON report.
std::pair<Findings, Prediction> findings_with_savings(const ProfiledRun& run, Nanos untraced);

/// The positions of those that are within no other, in the order in which to show them.
std::vector<std::size_t> by_saving(const Findings& findings);

}  // namespace cltare
