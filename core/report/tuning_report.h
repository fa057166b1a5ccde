#pragma once

#include "core/tuning/tuner.h"

namespace cltare {

/// "12 of 84 tilings tried on X, 1 rejected; the fastest so far reaches 160 GFLOP/s".
std::string describe_progress(const DeviceTuning& so_far);

/// The winner against the default and where it is kept, or why there is none.
std::string describe_tuning(const DeviceTuning& tuning);

std::string tuning_text(const std::vector<DeviceTuning>& tunings);
std::string tuning_json(const std::vector<DeviceTuning>& tunings);

}  // namespace cltare
