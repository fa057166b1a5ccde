// Regions are the named, nested stretches of a run that budgets are made for: a job's steps, or a program's
// life and its loops.
#pragma once

#include "core/model/recording.h"

namespace cltare {

/// One device's part of a region.
struct DeviceSpan {
  DeviceIndex device = no_device;
  Interval span;
  Nanos cpu_time = 0;  ///< Of the thread that serves the device.
};

struct Region {
  Phase phase = Phase::inputs;
  Interval span;
  std::vector<DeviceSpan> device_spans;  ///< Empty unless each device marked its own part, as a job's do.
  DeviceIndex last_device = no_device;   ///< The one of those that ended last.
  std::uint32_t iteration = 0;           ///< Counts from 1, in the iteration phase.
  /// Whether it succeeded and all its records are in. That is certain only once the next region has begun.
  bool finished = false;
  /// The innermost one that it lies in, by its position in the outline.
  std::optional<std::uint32_t> parent;
  std::optional<std::uint32_t> loop;  ///< Its position among a program's loops.

  [[nodiscard]] bool is_finished(Phase kind) const { return phase == kind && finished; }
};

/// Those that the run marked, in time order and none overlapping. A region that never ended lasts to the end
/// of the records.
std::vector<Region> find_regions(const Recording& recording);

/// Null between regions.
const Region* region_at(const std::vector<Region>& regions, Nanos time);

}  // namespace cltare
