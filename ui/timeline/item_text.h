// The words on the timeline.
#pragma once

#include <string>

#include "ui/model/snapshot.h"

namespace cltare {

std::string lane_name(const Snapshot& run, const Lane& lane);
/// Its process, if there are several and the row has only one.
std::string row_name(const Snapshot& run, const Lane& lane, std::size_t row);
/// For a tooltip on the lane's name.
std::string describe_lane(const Snapshot& run, const Lane& lane);
/// For the row that stands for `count` more.
std::string describe_folded(const Lane& lane, std::size_t count);

/// "2,000 × clFinish", and ", and 18,000 more" or nothing. There is at least one tally.
std::pair<std::string, std::string> describe_tallies(const Snapshot& run, const Lane& lane,
                                                     const std::vector<Tally>& tallies);
/// Leads up to the details of the column's longest item.
std::string describe_crowd(const Summary& column);

/// Short, to be drawn on the item.
std::string item_name(const Snapshot& run, const Lane& lane, const Item& item);

struct Detail {
  std::string caption;
  std::string value;
};
/// Its name comes first.
std::vector<Detail> details_of(const Snapshot& run, const Lane& lane, const Item& item);
/// The same as lines, for a tooltip.
std::string item_details(const Snapshot& run, const Lane& lane, const Item& item);

}  // namespace cltare
