// What is picked or searched for on the timeline. No widgets, so it is tested on its own.
#pragma once

#include "ui/run/snapshot.h"

namespace cltare {

/// An item, with its place among a run's lanes.
struct Pick {
  std::size_t lane = 0;
  std::size_t row = 0;
  Item item;
};

/// Which of a run's calls and commands have a name that was searched for.
class NameFilter {
 public:
  /// Lets all through.
  NameFilter() = default;
  /// In any letter case, and unless `is_whole`, anywhere in the name.
  NameFilter(const Snapshot& run, const std::string& text, bool is_whole);

  [[nodiscard]] bool is_active() const { return !names_.empty(); }
  [[nodiscard]] bool matches_nothing() const;
  [[nodiscard]] bool matches(const Snapshot& run, const Lane& lane, const Item& item) const;

 private:
  std::vector<bool> names_;  ///< By id.
  std::vector<bool> kinds_;  ///< Of commands other than kernels.
};

struct Selection {
  std::optional<Interval> range;
  std::optional<Pick> pick;
  NameFilter filter;
};

/// None for an item of another kind of lane.
const Call* call_of(const Snapshot& run, const Lane& lane, const Item& item);
std::optional<PlacedCommand> command_of(const Snapshot& run, const Lane& lane, const Item& item);

/// The call that enqueued a picked command.
std::optional<Pick> enqueuer_of(const Snapshot& run, const Pick& pick);

/// The same call or command in a later snapshot of a run, whose lanes may have shifted.
std::optional<Pick> pick_in(const Snapshot& later, const Snapshot& earlier, const Pick& pick);

/// The first call or running command that matches and begins after `time`, or else the very first.
std::optional<Pick> next_match(const Snapshot& run, const NameFilter& filter, Nanos time);

}  // namespace cltare
