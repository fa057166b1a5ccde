#pragma once

#include "core/analysis/findings/evidence.h"
#include "core/analysis/findings/profile.h"

namespace cltare {

/// The few that have much of the `idle` time in those stretches. `work` is from the first kernel to the last.
std::vector<evidence::HostBound::Function> busiest_functions(const Profile& analysis,
                                                             const std::vector<OwnCode>& rows, Nanos idle,
                                                             Interval work);

}  // namespace cltare
