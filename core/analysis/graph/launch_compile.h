// Some drivers finish compiling a kernel when it is first launched with a work size, where no call or
// timestamp names the time. It is inferred from a first launch that is held up far longer than later ones.
#pragma once

#include "core/analysis/timing/timing.h"

namespace cltare {

/// Sets the commands' `compiled_in_...` flags. O(n log n).
void infer_launch_compiles(DeviceTiming& device);

}  // namespace cltare
