// Which bars the budget charts show, and in which parts. No widgets, so it is tested on its own.
#pragma once

#include <string>
#include <vector>

#include "ui/model/snapshot.h"

namespace cltare {

enum class Scale : std::uint8_t { time, percent };

/// One chart.
struct BarGroup {
  std::string title;
  std::vector<Bar> bars;

  bool operator==(const BarGroup&) const = default;
};

/// A job's first result and its typical iteration, or a traced program's whole run and an iteration of its
/// loop.
std::vector<BarGroup> bars_of_run(const Shown& shown);
/// `budgets` is a selected range of `run`.
BarGroup selection_bars(const Snapshot& run, const Budgets& budgets);
/// Of two comparable runs.
std::vector<BarGroup> comparison_bars(const Snapshot& before, const Snapshot& after);

/// What is drawn in one colour: a kind of segment, or all kinds of overhead that are slivers.
struct BarPart {
  std::vector<Segment> kinds;  ///< Only their categories count here, and not their times.
  bool is_sliver = false;

  [[nodiscard]] bool is_other_overhead() const { return is_sliver && is_overhead(kinds[0].category); }
  [[nodiscard]] std::string name() const;
  [[nodiscard]] Nanos time_in(const Budget& budget) const;
  /// A line for each kind, with its time and its meaning.
  [[nodiscard]] std::string describe(const Budget& budget) const;
};

/// From left to right. A sliver takes under 3% of the chart's width in every bar.
std::vector<BarPart> parts_of(const BarGroup& group, Scale scale);

}  // namespace cltare
