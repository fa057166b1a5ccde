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
  std::vector<SharedRow>
      rows;  ///< As many as there are threads or commands at the same time, and at least one.
};

/// The regions, then the threads that serve no one device, and then for each device that is in use or in the
/// job: its own thread if it has one, the wait of the command that starts next, and its queues' work.
std::vector<Lane> make_lanes(const Recording& recording, const Analysis& analysis);

/// The name under which the lane's rows tally an item.
std::uint32_t tally_name(const AnalysedRun& run, const Lane& lane, const Item& item);

}  // namespace cltare
