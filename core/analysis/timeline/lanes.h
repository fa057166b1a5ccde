// The timeline's lanes.
#pragma once

#include <vector>

#include "core/analysis/analysis.h"
#include "core/analysis/rows/row.h"
#include "core/analysis/timeline/stretch_names.h"

namespace cltare {

struct Lane {
  /// An item's source is a position: in the outline, or among the calls or the device's commands. Own code
  /// has the one after its thread's last call with a site, or 0.
  enum class Kind : std::uint8_t { regions, own_code, calls, waiting, running };

  Kind kind = Kind::regions;
  DeviceIndex device = no_device;
  /// As many as there are threads or commands at the same time, and at least one.
  std::vector<SharedRow> rows;
  /// For threads' rows: the one that each is of, if one is.
  std::vector<std::optional<std::uint32_t>> processes;
  StretchNames names;  ///< Of own code.

  /// Its items only name stretches of the run, and have no category.
  [[nodiscard]] bool is_of_phases() const { return kind == Kind::regions; }
};

/// The regions, then a program's own code, then the threads that serve no one device, and then
/// for each device that is in use or in the job: its own thread if it has one, the wait of the command that
/// starts next, and its queues' work.
std::vector<Lane> make_lanes(const Recording& recording, const Analysis& analysis);

/// Of the call that the item is, or that enqueued it, or that it follows as own code.
SiteId site_of(const Analysis& analysis, const Lane& lane, const Item& item);

/// None for an item of another kind of lane.
StretchName function_of(const Analysis& analysis, const Lane& lane, const Item& item);

/// The name under which the lane's rows tally an item.
std::uint32_t tally_name(const AnalysedRun& run, const Lane& lane, const Item& item);

}  // namespace cltare
