// Gives every nanosecond of a window to exactly one category. It sweeps over intervals and never adds up
// durations, because a blocking call contains device time. O(n log n) to resolve, O(log n + hits) a window.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/analysis/packed_items.h"

namespace cltare {

/// Activities in time order, none overlapping.
using Slices = PackedItems;

/// Keeps the winning activity at each moment. Within a category, a measured one beats an inferred one.
Slices resolve(std::vector<Activity> activities);

/// The same for activities that come in the order of their begins. It holds none of them.
class Resolver {
 public:
  void add(const Activity& activity);
  Slices finish() &&;

 private:
  void advance_to(Nanos time);

  Slices slices_;
  Activity last_;  ///< It may still grow, so it is not among them yet.
  Nanos now_ = 0;
  std::array<Nanos, 2 * category_count> ends_{};  ///< By rank: twice the category, plus one if inferred.
  std::uint32_t under_way_ = 0;                   ///< A bit for each rank that may not have ended.
};

/// A category's measured or inferred part: one segment of a bar.
struct Segment {
  Category category = Category::compute;
  bool inferred = false;
  Nanos time = 0;
};

/// "compile", or "compile at launch (inferred)".
std::string segment_name(Category category, bool inferred);

class Budget {
 public:
  /// Adds `window`, with `otherwise` for the time that no slice covers.
  void add(const Slices& slices, Interval window, Category otherwise);
  void add(Category category, Nanos time, bool inferred = false);
  Budget& operator+=(const Budget& other);

  [[nodiscard]] Nanos operator[](Category category) const {
    return times_[static_cast<std::size_t>(category)];
  }
  /// The part of the category's time that was inferred.
  [[nodiscard]] Nanos inferred(Category category) const {
    return inferred_[static_cast<std::size_t>(category)];
  }

  [[nodiscard]] Nanos wall() const;
  [[nodiscard]] Nanos overhead() const;
  [[nodiscard]] std::optional<Category> largest_overhead() const;
  /// Those that have any time, in the categories' order.
  [[nodiscard]] std::vector<Segment> segments() const;

  bool operator==(const Budget&) const = default;

 private:
  std::array<Nanos, category_count> times_{};
  std::array<Nanos, category_count> inferred_{};
};

/// One bar of a chart.
struct Bar {
  std::string name;
  Budget budget;

  bool operator==(const Bar&) const = default;
};

}  // namespace cltare
