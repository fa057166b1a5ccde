#pragma once

#include "core/analysis/split_curve.h"

namespace cltare {

/// A run with what a job's page shows beside it. The window, the pictures and the reports all word this.
struct ShownRun : AnalysedRun {
  ShownRun(const AnalysedRun& run, const AnalysedRun& first_run, SplitCurve splits)
      : AnalysedRun(run), first(first_run), curve(std::move(splits)) {}
  /// A run by itself.
  explicit ShownRun(const AnalysedRun& run) : ShownRun(run, run, SplitCurve(run)) {}

  AnalysedRun first;  ///< Its first result is shown: this run, or the cold one before the slider moved.
  SplitCurve curve;
};

}  // namespace cltare
