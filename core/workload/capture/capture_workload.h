// A captured launch as a workload. Nothing says which bytes a work-group uses, so each device gets all of
// every memory, and gives back those that the launch changes.
#pragma once

#include "core/workload/workload.h"

namespace cltare {

const Workload& capture_workload();

}  // namespace cltare
