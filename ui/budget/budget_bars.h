// Which bars the budget charts show. No widgets, so it is tested on its own.
#pragma once

#include <string>
#include <vector>

#include "ui/model/snapshot.h"

namespace cltare {

/// One chart.
struct BarGroup {
  std::string title;
  std::string subtitle;
  std::vector<Bar> bars;
  bool has_whole = true;  ///< The first bar is the whole job's, and the legend gives its figures.

  bool operator==(const BarGroup&) const = default;
};

/// For a traced program, the whole run's.
BarGroup first_run_bars(const Shown& shown);
BarGroup steady_bars(const Shown& shown);
/// `budgets` is a selected range of `run`.
BarGroup selection_bars(const Snapshot& run, const Budgets& budgets);
/// Of two comparable runs: the first runs and the steady states, or two programs and nothing.
std::pair<BarGroup, BarGroup> comparison_bars(const Snapshot& before, const Snapshot& after);

}  // namespace cltare
