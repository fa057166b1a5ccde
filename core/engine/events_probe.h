#pragma once

#include "core/engine/cl_context.h"

namespace cltare {

/// Times the smallest commands without events, with plain ones, and with profiled ones as tracing adds them.
/// Adds the Timings to the caller's track, and throws Failure.
void probe_events(const Caller& caller, const Context& context);

}  // namespace cltare
