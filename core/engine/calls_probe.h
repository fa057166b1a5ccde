#pragma once

#include "core/engine/cl_context.h"

namespace cltare {

/// Times each kind of call for a short while, and adds the Timings to the caller's track. Throws Failure,
/// with untrusted_timer if `reads_events` and the timestamps are wrong.
void probe_calls(const Caller& caller, const Context& context, bool reads_events);

}  // namespace cltare
