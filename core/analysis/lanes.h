// The timeline's lanes.
#pragma once

#include <vector>

#include "core/analysis/analysis.h"
#include "core/analysis/row.h"

namespace cltare {

struct Lane {
  enum class Kind : std::uint8_t { steps, calls, waiting, running };

  Kind kind = Kind::steps;
  DeviceIndex device = no_device;
  std::vector<Row> rows;  ///< Several only where commands wait or run at the same time.
  std::string heading;    ///< Of the group of lanes that it begins, or empty.
};

/// The steps, and then for each device that has rows: its thread, its queue's waits and its queue's work.
/// A traced program has its threads first, and then each device's queues together.
std::vector<Lane> make_lanes(const Plan& plan, Analysis& analysis);

}  // namespace cltare
