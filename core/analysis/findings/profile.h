// What the stages before the findings have worked out. The rules see only this.
#pragma once

#include <future>

#include "core/analysis/budgets/region_budgets.h"
#include "core/analysis/budgets/totals.h"
#include "core/analysis/loops/loops.h"
#include "core/analysis/replay/prices.h"
#include "core/analysis/sites/blocked_read.h"
#include "core/analysis/sites/own_code.h"
#include "core/analysis/sites/own_timing.h"
#include "core/analysis/sites/pauses.h"
#include "core/analysis/sites/processes.h"
#include "core/analysis/sites/site_totals.h"

namespace cltare {

/// The tables of a run, or of a stretch of it.
struct Totals {
  std::vector<Total> calls;
  std::vector<Total> kernels;
  SiteTotals by_site;
  std::vector<OwnCode> own_code;
  std::vector<SampleTotal> samples;
};

struct Profile : Graph, Totals {
  Activities activities;
  std::vector<Region> regions;  ///< Those that the run marked.
  std::vector<Region> outline;  ///< With the loops in them.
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
  std::vector<Pauses> pauses;
  std::vector<ProcessTotal> processes;
  std::optional<BlockedRead> blocked_read;

  Prices prices;

  [[nodiscard]] const Loop* main_loop() const { return has_main_loop ? loops.data() : nullptr; }
  /// A job's later iterations, or those of a program's longest loop. Null if there are none.
  [[nodiscard]] const Steady* iterations() const {
    if (steady) return &*steady;
    return loops.empty() ? nullptr : &loops.front().later;
  }
  /// The pauses that keep a good part of the run to their pace, or null.
  [[nodiscard]] const Pauses* pace() const;
};

/// Borrows a recording and its profile, which must outlive it.
struct ProfiledRun {
  const Recording& recording;
  const Profile& analysis;
};

/// Whether parts of the work on `recording` are worth a thread of their own.
std::launch launch_policy(const Recording& recording);

/// Whether a traced program was recorded from its start to its end, with no gaps.
bool is_fully_recorded(const Recording& program);

/// Where a run's times count from.
Nanos origin_of(const Profile& analysis);

/// The first call that failed, or null. Those that only asked whether something is there count last.
const Call* first_failure(const ProfiledRun& run);

/// A kernel's name, or "write A".
std::string command_name(const Recording& recording, const Command& command);

/// How long the device's uploads and downloads within `span` ran beside its kernels, where no budget shows
/// them.
Nanos hidden_copy_time(const Profile& analysis, DeviceIndex device, Interval span);

}  // namespace cltare
