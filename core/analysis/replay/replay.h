// The seventh stage of the analysis: how long a region of a run would take with some of its times changed.
//
// Each call becomes a Step, which keeps only durations. An edit changes those, and the replay then lays the
// steps end to end again, along the graph's edges. A command starts at the later of two times, after its call
// and after what it awaits. The one that held it up in the recording keeps its measured distance, and the
// other gets the driver's usual one.
//
// Drivers make threads and commands wait in two more ways, which are inferred from the durations:
// - A thread that polls, or whose enqueue call blocks on a full queue, waited for the last command that ended
//   meanwhile.
// - Kernels of different queues that ran one after the other on a device still do.
//
// A command can wait for a user event that is set only later. A first pass then finds out how much later, and
// a second uses that. Each pass costs O(n) but for a search at each long call, and 8 bytes a command.
#pragma once

#include "core/analysis/graph/graph.h"
#include "core/analysis/replay/edit.h"
#include "core/analysis/replay/prices.h"

namespace cltare {

/// The length that the region would have, with the calls that overlap it. The edits are made in order.
Nanos replay(const Recording& recording, const Graph& graph, const Prices& prices, Interval region,
             std::vector<Edit> edits);

}  // namespace cltare
