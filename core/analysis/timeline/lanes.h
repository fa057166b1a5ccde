// The timeline's lanes.
#pragma once

#include <vector>

#include "core/analysis/analysis.h"
#include "core/analysis/timeline/row.h"

namespace cltare {

struct Lane {
  enum class Kind : std::uint8_t { regions, calls, waiting, running };

  Kind kind = Kind::regions;
  DeviceIndex device = no_device;
  std::vector<SharedRow> rows;  ///< Several only where commands wait or run at the same time.
  std::string heading;          ///< Of the group of lanes that it begins, or empty.
};

/// The regions, then the threads that serve no one device, and then for each device that is in use: its own
/// thread if it has one, its queues' waits and its queues' work.
std::vector<Lane> make_lanes(const Recording& recording, const Analysis& analysis);

}  // namespace cltare
