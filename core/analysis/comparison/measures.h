// What a comparison takes from each run.
#pragma once

#include <map>

#include "core/analysis/comparison/comparison.h"

namespace cltare {

using Measures = std::map<std::pair<Change::Kind, std::string>, Measure>;

/// Of one iteration. The job has some.
Measures measures_of_job(const AnalysedRun& run);

/// Of the whole trace, taken in the way that suits the one it is compared with.
Measures measures_of_trace(const AnalysedRun& run, const AnalysedRun& other);

/// Whether two traces cover a fixed time rather than fixed work, so that only their paces can differ.
bool are_time_windows(const AnalysedRun& a, const AnalysedRun& b);

/// The function or kernel of which each use stands for a unit of work in both. It is the rarest that follows
/// the work, so that more work in each request shows. Empty if they share none, and then each call counts.
std::string unit_of_pace(const AnalysedRun& a, const AnalysedRun& b);
/// The time from one use of that to the next. `measures` are the trace's.
void add_pace(Measures& measures, const AnalysedRun& run, const std::string& unit);

/// What a comparison needs of a trace whose recording is not kept.
Repeat as_repeat(const AnalysedRun& run);

}  // namespace cltare
