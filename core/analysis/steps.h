#pragma once

#include <vector>

#include "core/model/trace.h"

namespace cltare {

/// One device's part of a step.
struct Stint {
  DeviceIndex device = no_device;
  Interval span;
  Nanos cpu_time = 0;  ///< Of the thread that feeds the device.
};

struct Step {
  Phase phase = Phase::inputs;
  Interval span;
  std::vector<Stint> stints;  ///< Empty for the engine's own work.
  DeviceIndex last_device = no_device;
  std::uint32_t iteration = 0;  ///< From 1, in the iteration phase.
  /// Whether it succeeded and all its records are in. That is certain only once the next step has begun.
  bool finished = false;

  [[nodiscard]] bool is_finished(Phase kind) const { return phase == kind && finished; }
};

/// Null between steps.
const Step* step_at(const std::vector<Step>& steps, Nanos time);

/// In time order, none overlapping. A step that never ended lasts to the end of the records.
std::vector<Step> find_steps(const Trace& trace);

}  // namespace cltare
