#pragma once

#include "core/analysis/replay/edit.h"
#include "core/analysis/replay/prices.h"

namespace cltare {

/// Takes out what cltare added to a traced program: its own time, and the driver's price for its events.
/// Borrows all three.
Edit without_tracing(const Recording& recording, const Timing& timing, const Prices& prices);

/// `life` without what the layer did after the last call, where no edit reaches.
Interval without_last_detours(const Recording& recording, Interval life);

/// The layer's time that has no records, and so lies in budgets as the program's own.
Nanos unrecorded_tracing_time(const Recording& recording);

}  // namespace cltare
