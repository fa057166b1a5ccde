// One row of the timeline, with an index that folds what is narrower than a pixel.
#pragma once

#include <optional>
#include <vector>

#include "core/analysis/packed_items.h"

namespace cltare {

/// Items in time order, none overlapping or empty.
class Row {
 public:
  /// Cuts off what overlaps the last item.
  void append(Item item);
  /// Once, after the last `append`. O(n).
  void make_index();

  [[nodiscard]] bool empty() const { return items_.size() == 0; }
  [[nodiscard]] Nanos end() const { return items_.end().time; }

  void walk_from(Nanos time, const auto& visit) const { items_.walk_from(time, visit); }

  /// The items to draw for `view`: all that are at least `pixel` long, and of the rest the longest in about
  /// each pixel. O(pixels + log n).
  [[nodiscard]] std::vector<Item> visible(Interval view, Nanos pixel) const;
  /// The item at `time`, or else the nearest within `reach`.
  [[nodiscard]] std::optional<Item> near(Nanos time, Nanos reach) const;

 private:
  struct Block {
    Interval span;
    Item longest;

    void add(const Block& next);
  };

  PackedItems items_;
  /// The first sums up the items' blocks, and each later one the level before.
  std::vector<std::vector<Block>> levels_{1};
};

}  // namespace cltare
