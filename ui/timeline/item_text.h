// The words on the timeline.
#pragma once

#include <string>

#include "ui/model/snapshot.h"

namespace cltare {

std::string lane_name(const Snapshot& run, const Lane& lane);

/// Short, to be drawn on the item.
std::string item_name(const Snapshot& run, const Lane& lane, const Item& item);

/// A few lines, for a tooltip.
std::string item_details(const Snapshot& run, const Lane& lane, const Item& item);

}  // namespace cltare
