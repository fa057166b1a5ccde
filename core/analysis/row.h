// One row of the timeline, with an index that folds what is narrower than a pixel.
#pragma once

#include <vector>

#include "core/analysis/budget.h"

namespace cltare {

struct Item {
  Activity activity;
  /// Into the steps, the calls of its device or program, or its device's commands, as its lane's kind says.
  std::uint32_t source = 0;
  bool is_blocked = false;  ///< It waits behind other work, so it has no category of its own.

  bool operator==(const Item&) const = default;
};

/// Items in time order, none overlapping or empty.
class Row {
 public:
  /// Cuts off what overlaps the last item.
  void append(Item item);
  /// Once, after the last `append`. O(n).
  void make_index();

  [[nodiscard]] const std::vector<Item>& items() const { return items_; }
  [[nodiscard]] Nanos end() const { return items_.empty() ? 0 : items_.back().activity.span.end; }

  /// The items to draw for `view`: all that are at least `pixel` long, and of the rest the longest in about
  /// each pixel. O(pixels + log n).
  [[nodiscard]] std::vector<Item> visible(Interval view, Nanos pixel) const;
  /// The item at `time`, or else the nearest within `reach`.
  [[nodiscard]] std::optional<Item> near(Nanos time, Nanos reach) const;
  /// The position of the first item that ends after `time`.
  [[nodiscard]] std::size_t first_after(Nanos time) const;

 private:
  struct Block {
    Interval span;
    Item longest;
  };

  std::vector<Item> items_;
  std::vector<std::vector<Block>> levels_;  ///< The first sums up items, and each later one the level before.
};

}  // namespace cltare
