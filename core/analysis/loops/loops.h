// The sixth stage of the analysis: a traced program's loops, and when each iteration went on.
//
// A program that enqueues ahead runs through its iterations long before the device does. So an iteration
// begins at its first call, or when the commands of those before it have ended, whichever is later.
#pragma once

#include "core/analysis/budgets/region_budgets.h"
#include "core/analysis/sites/site_table.h"

namespace cltare {

/// Its times leave out cltare's own checks.
struct Loop {
  SiteId site{};  ///< Of the call with which its first iteration begins.
  ThreadId thread{};
  bool is_inner = false;
  std::int64_t runs = 0;  ///< How often it was entered.
  /// In time order. The source of each is its position.
  PackedItems iterations;
  Interval extent;           ///< From the first of those to the last.
  Nanos span = 0;            ///< Their sum.
  Nanos recurring_time = 0;  ///< That, without what a few of them spent compiling.
  Budgets before;            ///< From the start of the program.
  Budgets first;
  Steady later;  ///< Of all iterations but the first. Of thousands, its budgets are from a sample.

  [[nodiscard]] std::int64_t count() const { return static_cast<std::int64_t>(iterations.size()); }
  /// From the begin of one iteration to the end of another, by their positions.
  [[nodiscard]] Interval span_of(std::size_t from, std::size_t to) const;
  /// The position of the last iteration that had begun by then, or else 0.
  [[nodiscard]] std::size_t iteration_at(Nanos time) const;
};

/// The most recurring time first, so that no warm-up leads. `life` is the whole program's.
std::vector<Loop> find_loops(const Recording& recording, const Timing& timing, const Activities& activities,
                             const SiteTable& sites, Interval life);

/// The `marked` regions, and within them the loops that matter and what comes before those. They are in the
/// order of their begins.
std::vector<Region> outline_of(std::vector<Region> marked, const std::vector<Loop>& loops);

/// Whether enough of the program's work is done in its loops for them to stand for it.
bool loops_dominate_run(const std::vector<Loop>& loops, const Budget& total, const Activities& activities);

}  // namespace cltare
