// The seventh stage of the analysis: how long a traced program would take with some of its times changed.
//
// Each call becomes a Step, which keeps only durations. An edit changes those, and the replay then lays the
// steps end to end again, by OpenCL's rules: a thread makes its calls in order, a command follows its queue
// and its list of events, and a wait ends after what it waits for. A command starts at the later of two
// times, after its call and after the command before it. The one that held it up in the recording keeps its
// measured distance, and the other gets the driver's usual one. So with no edit, every time comes out as it
// was recorded.
//
// Three kinds of waiting leave no record, and are inferred:
// - A thread that polls, or whose enqueue call blocks on a full queue, waited for the last command that ended
//   meanwhile.
// - A thread that begins or wakes after other threads' calls waited for those, as in a join.
// - Commands of different queues that ran one after the other on a device still do.
//
// A command can wait for a user event that is set only later. A first pass then finds out how much later, and
// a second uses that. Each pass costs O(n) but for a search at each long call, and 8 bytes a command.
#pragma once

#include "core/analysis/replay/edit.h"
#include "core/analysis/replay/prices.h"

namespace cltare {

/// The length that `life` would have. The edits are made in order.
Nanos replay(const Recording& recording, const Timing& timing, const Prices& prices, Interval life,
             std::vector<Edit> edits);

}  // namespace cltare
