// The timeline's rows, and the index that finds what a view shows without walking every record.
#pragma once

#include <vector>

#include "core/analysis/analysis.h"

namespace cltare {

struct Item {
  Activity activity;
  /// Into the steps, the calls of its device or program, or its device's commands, as its lane's kind says.
  std::uint32_t source = 0;
  bool is_blocked = false;  ///< It waits behind other work, so it has no category of its own.
};

/// In time order, none overlapping or empty.
using Row = std::vector<Item>;

struct Lane {
  enum class Kind : std::uint8_t { steps, calls, waiting, running };

  Kind kind = Kind::steps;
  DeviceIndex device = no_device;
  std::vector<Row> rows;  ///< Several only where commands wait or run at the same time.
  std::string heading;    ///< Of the group of lanes that it begins, or empty.
};

/// The steps, and then for each device that has rows: its thread, its queue's waits and its queue's work.
/// A traced program has its threads first, and then each device's queues together.
std::vector<Lane> make_lanes(const Plan& plan, const Analysis& analysis);

/// The items to draw for `view`: all that are at least `pixel` long, and of the shorter ones the longest
/// of a few that begin in each pixel. O(pixels × log n).
std::vector<const Item*> visible_items(const Row& row, Interval view, Nanos pixel);

/// The item at `time`, or else the nearest within `reach`. Null if there is none.
const Item* item_near(const Row& row, Nanos time, Nanos reach);

}  // namespace cltare
