// One row of the timeline, with an index that sums up what is too narrow to draw.
//
// A row's items don't overlap, so any run of them covers one interval. They are packed, and a tree above them
// keeps for each node that interval, the time in each category, the count and the longest item. To draw, the
// view is cut into columns and the tree is walked from the top. A node outside the view is skipped, and one
// that is no wider than a column adds its sums to the one or two columns that it lies in. Only leaves that
// are wider are unpacked. So a column's height can give each category's share, and an outlier is not lost.
// Beside the tree, each few thousand items have a tally for each name, from which a stretch gets its label.
// Building costs O(n) and about a byte an item, and drawing costs O(columns + log n).
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "core/analysis/rows/packed_items.h"

namespace cltare {

class Row;
using SharedRow = std::shared_ptr<const Row>;

/// Sums up neighbouring items.
struct Summary {
  /// Items that wait behind other work have no category, and their time comes after all that do.
  static constexpr std::size_t blocked = category_count;
  /// Its place in `times`.
  static std::size_t slot_of(const Item& item) {
    return item.is_blocked ? blocked : static_cast<std::size_t>(item.activity.category);
  }

  Interval span;
  std::array<float, category_count + 1> times{};
  std::uint32_t count = 0;
  Item longest;
};

/// What to draw of a row, in time order.
struct RowPicture {
  std::vector<Item> boxes;
  /// Of all other items. Their spans are equally wide and count from time 0, so panning changes none.
  std::vector<Summary> columns;
};

/// The calls or commands of one name.
struct Tally {
  std::uint32_t name = 0;
  std::uint32_t count = 0;
  Nanos time = 0;  ///< Without that in which they are blocked.
  Item example;
};

/// Items in time order, none overlapping or empty.
class Row {
 public:
  /// Cuts off what overlaps the last item. `name` is any number that the items of one name share.
  void append(Item item, std::uint32_t name = 0);
  /// Builds the index, which `picture` needs.
  SharedRow finish() &&;

  [[nodiscard]] bool empty() const { return items_.size() == 0; }
  [[nodiscard]] Nanos end() const { return items_.end().time; }

  void walk_from(Nanos time, const auto& visit) const { items_.walk_from(time, visit); }

  /// Items that are at least `least_box` long become boxes. That is no less than `column`.
  [[nodiscard]] RowPicture picture(Interval view, Nanos column, Nanos least_box) const;
  /// Of the items that begin in `span`, the name with most time in it first. `name_of` is as for `append`.
  [[nodiscard]] std::vector<Tally> tallies(Interval span,
                                           const std::function<std::uint32_t(const Item&)>& name_of) const;
  /// The item at `time`, or else the nearest within `tolerance`.
  [[nodiscard]] std::optional<Item> near(Nanos time, Nanos tolerance) const;

 private:
  struct Chapter {
    Interval begins;             ///< Holds the begins of its items, and of no others.
    std::vector<Tally> tallies;  ///< By name.
  };

  PackedItems items_;
  /// The first sums up the items, and each later one the level before.
  std::vector<std::vector<Summary>> levels_{1};
  std::vector<Chapter> chapters_;
};

}  // namespace cltare
