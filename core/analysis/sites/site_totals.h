// What each site's calls and their commands took.
#pragma once

#include "core/analysis/budgets/budget.h"
#include "core/analysis/budgets/totals.h"
#include "core/analysis/sites/site_table.h"

namespace cltare {

struct SiteTotal {
  SiteId site{};
  NameId function{};  ///< Of its first enqueue call, or else its first build, or else its first call.
  std::int64_t function_calls = 0;  ///< Of that function alone, since one line can call several.
  std::int64_t calls = 0;
  Nanos in_calls = 0;
  Nanos on_device = 0;
  bool has_untimed_commands = false;
  /// Of its calls and its commands. Time in which a call only waits belongs to the site that it waits for.
  Budget budget;
  Interval extent;  ///< From its first call to the end of its last call or command.
};

/// The commands of one kind that move data, from one site.
struct TransferTotal {
  SiteId site{};
  CommandKind kind = CommandKind::write;
  bool is_blocking = false;
  std::int64_t count = 0;
  double bytes = 0;
  Nanos time = 0;          ///< On the device.
  Nanos with_calls = 0;    ///< With the driver's work in and around their calls, as their line is charged.
  double timed_bytes = 0;  ///< Those that `time` is for. A map of memory that the device shares has none.
  bool is_timed = false;
};

/// The builds from one site that had the same options and the same end.
struct BuildTotal {
  SiteId site{};
  NameId options{};
  NameId log{};
  std::int32_t result = 0;
  std::int64_t count = 0;
  Nanos time = 0;
};

/// The launches of one build of a kernel, at one work size and from one site.
struct LaunchTotal {
  SiteId site{};
  DeviceIndex device = no_device;
  NameId name{};
  Variant variant;
  std::int64_t timed = 0;
  /// When every `stride`th of those ran. There are at most a few hundred.
  std::vector<Interval> samples;
  std::int64_t stride = 1;
};

/// Each list has the longest first. Only `sites` needs call stacks.
struct SiteTotals {
  std::vector<SiteTotal> sites;
  std::vector<TransferTotal> transfers;
  std::vector<BuildTotal> builds;
  std::vector<LaunchTotal> launches;
  SiteTotal unplaced;  ///< The calls without a site, with loading the drivers and cleaning up after them.
};

/// Of the calls that begin within `range`.
SiteTotals total_sites(const Recording& recording, const Graph& graph, const Activities& activities,
                       const SiteTable& sites, Interval range);

/// Gives each kernel its variants.
void add_variants(const Recording& recording, const std::vector<LaunchTotal>& launches,
                  std::vector<Total>& kernels);

}  // namespace cltare
