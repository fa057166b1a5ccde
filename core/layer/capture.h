// For `cltare capture`, the layer also saves one launch. It remembers how programs were built and what that
// kernel's arguments are. At the launch it waits for earlier commands, and sends cltare the memories before
// and after, a piece at a time. A trace does none of this.
#pragma once

#include <atomic>

#include "core/layer/hook.h"

namespace cltare::layer {

/// Wraps the tracing hooks, so call it after those.
void hook_capture();

inline bool wants_capture = false;
void note_allocation_for_capture(const pool::Allocation& allocation);
void note_pointer_for_capture(cl_kernel kernel, cl_uint index, const void* pointer);

/// While the memories are read, other threads' commands must wait, or they could change them.
inline std::atomic<bool> is_capturing = false;
void wait_for_capture();

}  // namespace cltare::layer
