// Counts what each line of a captured kernel does, by running a rewritten source on its data.
#pragma once

#include <functional>

#include "core/model/inspection.h"
#include "core/model/plan.h"

namespace cltare {

/// Runs a plan, and gives how that went.
using PlanRunner = std::function<Experiment(const Plan&)>;

/// `job` is the launch on one device, perhaps with an edited source, and takes `time`. Throws Failure, with a
/// clause that says why there are no counts.
KernelCounts count_launch(const Capture& capture, const Plan& job, Nanos time, const PlanRunner& run,
                          const std::function<bool()>& should_stop);

}  // namespace cltare
