#pragma once

#include "core/analysis/replay/edit.h"
#include "core/analysis/replay/prices.h"

namespace cltare {

/// Takes out what cltare added to a traced program: its own time, and the driver's price for its events.
/// Borrows all three.
Edit without_tracing(const Recording& recording, const Timing& timing, const Prices& prices);

/// `life` without what the layer did after the last call, where no edit reaches.
Interval without_last_detours(const Recording& recording, Interval life);

/// The time that the program's threads spent in the layer, all together.
Nanos time_in_layer(const Recording& recording);

}  // namespace cltare
