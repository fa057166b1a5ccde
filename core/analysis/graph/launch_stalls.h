// Drivers put work off until a launch needs it, where no call or timestamp names the time. Some finish
// compiling a kernel when it first has a work size, and a GPU's places a buffer when that is first used. Both
// are inferred from such a launch being held up far longer than others.
#pragma once

#include "core/analysis/timing/timing.h"

namespace cltare {

/// Loading a cached kernel takes a few milliseconds, and so does waiting for a busy core. The quickest
/// compiles take 50.
constexpr Nanos shortest_compile = 25 * millisecond;

/// Inferred: only a question about a program's binaries takes long, since the driver must first finish them.
inline bool finishes_binaries(const Recording& recording, const Call& call) {
  return call.span().length() >= shortest_compile &&
         recording.function(call).id == ApiFunction::clGetProgramInfo && recording.polling(call) == nullptr;
}

/// Sets the commands' `stalled_in_...` flags, and the cause. O(n log n).
void infer_launch_stalls(const DeviceInfo& info, DeviceTiming& device);

}  // namespace cltare
