#pragma once

#include <CL/cl.h>

#include "core/record/track.h"

namespace cltare {

/// The four stamps of a finished command, with each query recorded. All zero if the driver refuses one.
Stamps read_stamps(Track& track, cl_event event);

}  // namespace cltare
