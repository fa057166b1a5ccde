#pragma once

#include "core/analysis/sites/site_table.h"
#include "core/analysis/sweep/sweep.h"

namespace cltare {

/// A line's blocking reads, which look slow only because they wait for a kernel.
struct BlockedRead {
  SiteId site{};
  Nanos in_calls = 0;
  Nanos waiting = 0;
  NameId kernel{};  ///< That runs longest meanwhile.
};

/// Of the line that waits longest. None unless that is nearly all of its time.
std::optional<BlockedRead> find_blocked_read(const Recording& recording, const Timing& timing,
                                             const Activities& activities, const SiteTable& sites);

}  // namespace cltare
