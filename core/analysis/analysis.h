// All that is derived from a recording. Jobs and programs, live, saved or cut off, take this one path:
//
//     Recording -> timing -> graph -> sweep -> budgets -> sites -> loops -> replay -> findings
//
// Each stage is a folder here, and needs only what those before it give. The whole costs O(n log n). The
// sweep also fills the timeline's rows of calls, since cutting every call a second time would be slow.
#pragma once

#include "core/analysis/findings/finding.h"
#include "core/analysis/findings/profile.h"

namespace cltare {

/// It never changes once it is made, so threads can share it.
struct Analysis : Profile {
  Prediction prediction;
  std::vector<Finding> findings;

  /// What tracing added to a program's wall time.
  [[nodiscard]] Nanos tracing_cost() const {
    return Interval{prediction.untraced, total.overall.wall()}.length();
  }
};

/// Borrows a recording and its analysis, which must outlive it.
struct AnalysedRun {
  const Recording& recording;
  const Analysis& analysis;

  operator ProfiledRun() const { return {recording, analysis}; }  // NOLINT(google-explicit-constructor)
};

/// The result borrows the recording's tables, so the recording may then be moved but not changed.
Analysis analyse(const Recording& recording);

/// Of the calls that begin within `range`, and their commands.
Totals totals_within(const ProfiledRun& run, Interval range);

}  // namespace cltare
