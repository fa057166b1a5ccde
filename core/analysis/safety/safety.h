// The one check of whether a remedy is safe: its change breaks no edge of data.
//
// A change gives some calls another fate. The check goes through the calls once, as the changed program would
// make them, and keeps two things. One is what each buffer is known to hold, which shows whether a transfer
// that is left out would have changed it. The other is the memory that commands may still be using where a
// wait is left out, which neither the host nor another queue may touch. What can't be told apart counts as
// the same memory, so the check errs toward a hazard. It costs O(n), and ends at the first that is sure.
#pragma once

#include "core/analysis/graph/graph.h"
#include "core/analysis/safety/rewrite.h"
#include "core/analysis/sites/site_table.h"

namespace cltare {

/// The worst one, or none if the change is safe.
std::optional<Hazard> find_hazard(const Recording& recording, const Graph& graph, const SiteTable& sites,
                                  const Rewrite& change);

}  // namespace cltare
