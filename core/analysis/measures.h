// What a comparison takes from each run, with the samples that tell its noise.
#pragma once

#include <map>

#include "core/analysis/comparison.h"

namespace cltare {

struct Measure {
  Nanos time = 0;
  /// For a job, each iteration's time. For a trace, what the whole would take at the pace of each part.
  std::vector<Nanos> samples;
  std::int64_t count = 0;
};
using Measures = std::map<std::pair<Change::Kind, std::string>, Measure>;

/// A trace gets samples only `with_loops`, for which it must have a main loop.
Measures measures_of(const AnalysedRun& run, bool with_loops);

}  // namespace cltare
