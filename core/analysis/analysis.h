// All that is derived from a recording. Jobs and programs, live, saved or cut off, take this one path:
//
//     Recording -> timing -> graph -> sweep -> budgets -> sites -> loops -> replay -> findings
//
// Each stage is a folder here, and needs only what those before it give. The whole costs O(n log n). The
// sweep also fills the timeline's rows of calls, since cutting every call a second time would be slow.
#pragma once

#include <future>

#include "core/analysis/budgets/region_budgets.h"
#include "core/analysis/budgets/totals.h"
#include "core/analysis/findings/finding.h"
#include "core/analysis/loops/loops.h"
#include "core/analysis/replay/prices.h"
#include "core/analysis/sites/own_code.h"
#include "core/analysis/sites/own_timing.h"
#include "core/analysis/sites/site_totals.h"

namespace cltare {

/// The tables of a run, or of a stretch of it.
struct Totals {
  std::vector<Total> calls;
  std::vector<Total> kernels;
  SiteTotals by_site;
  std::vector<OwnCode> own_code;
};

/// A traced program's wall time without cltare.
struct Prediction {
  Nanos untraced = 0;
  std::optional<Nanos> fixed;  ///< With every remedy that has a saving. None if savings can't be predicted.
};

/// It never changes once it is made, so threads can share it.
struct Analysis : Totals {
  Timing timing;
  Activities activities;
  std::vector<Region> regions;
  Budgets total;
  std::optional<Budgets> first;  ///< None until there is a first result.
  std::optional<Steady> steady;  ///< None until an iteration has finished.
  std::optional<Unprofiled> unprofiled;
  std::optional<Steady> tuned;  ///< The same job with the tuned kernel, where that was asked for.
  // These are a traced program's.
  SiteTable sites;
  std::vector<Loop> loops;
  bool has_main_loop = false;  ///< The first of those stands for the program.
  std::optional<OwnTiming> own_timing;
  Prediction prediction;

  Prices prices;
  std::vector<Finding> findings;

  /// What tracing added to a program's wall time.
  [[nodiscard]] Nanos tracing_cost() const {
    return Interval{prediction.untraced, total.overall.wall()}.length();
  }
  [[nodiscard]] const Loop* main_loop() const { return has_main_loop ? loops.data() : nullptr; }
  /// A job's later iterations, or those of a program's longest loop. Null if there are none.
  [[nodiscard]] const Steady* iterations() const {
    if (steady) return &*steady;
    return loops.empty() ? nullptr : &loops.front().later;
  }
};

/// Borrows a recording and its analysis, which must outlive it.
struct AnalysedRun {
  const Recording& recording;
  const Analysis& analysis;
};

/// The result borrows the recording's tables, so the recording may then be moved but not changed.
Analysis analyse(const Recording& recording);

/// Of the calls that begin within `range`, and their commands.
Totals totals_within(const AnalysedRun& run, Interval range);

/// Whether parts of the work on `recording` are worth a thread of their own.
std::launch policy_for(const Recording& recording);

/// Where a run's times count from.
Nanos origin_of(const Analysis& analysis);

/// The first call that failed, or null. Those that only asked whether something is there count last.
const Call* first_failure(const AnalysedRun& run);

/// A kernel's name, or "write A".
std::string command_name(const Recording& recording, const Command& command);

/// How long the device's uploads and downloads within `span` ran beside its kernels, where no budget shows
/// them.
Nanos hidden_copy_time(const Analysis& analysis, DeviceIndex device, Interval span);

}  // namespace cltare
