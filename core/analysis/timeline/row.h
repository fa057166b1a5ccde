// One row of the timeline, with an index that folds what is narrower than a pixel.
//
// A row's items don't overlap, so any run of them covers one interval. They are packed in blocks of 64, and a
// tree above the blocks keeps each node's interval and its longest item. To draw, the tree is walked from the
// top. A node outside the view is skipped, and one that fits within a pixel is drawn as its longest item, so
// an outlier stays visible at any zoom. Only blocks that are wider than a pixel are unpacked. Building costs
// O(n) and about a byte an item, and drawing costs O(pixels + log n).
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/analysis/sweep/packed_items.h"

namespace cltare {

class Row;
using SharedRow = std::shared_ptr<const Row>;

/// Items in time order, none overlapping or empty.
class Row {
 public:
  /// Cuts off what overlaps the last item.
  void append(Item item);
  /// Builds the index, which `visible` needs.
  SharedRow finish() &&;

  [[nodiscard]] bool empty() const { return items_.size() == 0; }
  [[nodiscard]] Nanos end() const { return items_.end().time; }

  void walk_from(Nanos time, const auto& visit) const { items_.walk_from(time, visit); }

  /// The items to draw for `view`: all that are at least `pixel` long, and of the rest the longest in about
  /// each pixel.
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
