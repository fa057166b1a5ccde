// The tilings that a GPU chooses from, each with what it is good for.
#pragma once

#include <vector>

#include "core/model/plan.h"

namespace cltare {

/// The ratings are fitted to an NVIDIA H200's times, for some hundred shapes and several schedules of each.
struct RatedTiling {
  Tiling tiling;
  double speed = 0;        ///< Multiply-adds a nanosecond on a compute unit that has enough groups.
  double resident = 1;     ///< The groups that a unit holds at once. Too high a figure costs a whole wave.
  double lone_step = 0;    ///< The nanoseconds that a group needs for DEPTH of k, however idle its unit is.
  double extra_steps = 0;  ///< What a group spends before and after its loop, in such steps.
};

/// Only those that suit the device. The last has groups of one item, which always do.
std::vector<RatedTiling> gpu_table(Precision precision, bool is_aligned, const DeviceInfo& device);

}  // namespace cltare
