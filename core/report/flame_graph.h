// The program's time by call path: its own code from the samples, and under each function the OpenCL calls
// that it made, with the devices' work for those. Threads and devices add up, so it can be longer than the
// run.
#pragma once

#include "core/analysis/analysis.h"
#include "core/report/csv.h"

namespace cltare {

/// A function, a call, or a kind of time within one of those.
struct Flame {
  std::string name;                    ///< It is printable.
  Category category = Category::host;  ///< `idle` for a thread's wait.
  bool is_inferred = false;
  bool is_library = false;
  std::size_t parent = 0;
  std::size_t depth = 0;
  Nanos offset = 0;  ///< From the graph's left edge.
  Nanos time = 0;
  Nanos self = 0;             ///< Of that, what no child has.
  std::vector<SiteId> sites;  ///< The lines that its time is charged to, the heaviest first.
};

/// The first is the root, and each is followed by all that is under it. With `folds`, a function that has too
/// few samples to trust is left to its caller.
std::vector<Flame> flame_graph(const AnalysedRun& run, const Totals& totals, bool folds = true);

/// A line for each call path, with its microseconds, as tools for flame graphs read them.
void write_folded_stacks(const AnalysedRun& run, const TextSink& sink);

}  // namespace cltare
