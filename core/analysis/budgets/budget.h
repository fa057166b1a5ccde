// A budget gives every nanosecond of some wall time to exactly one category.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/analysis/sweep/sweep.h"

namespace cltare {

/// A category's measured or inferred part: one segment of a bar.
struct Segment {
  Category category = Category::compute;
  bool inferred = false;
  Nanos time = 0;
};

/// For people: "compile", or "hidden compile (inferred)".
std::string segment_name(Category category, bool inferred);
/// The same in a newcomer's words, or for an inferred one, where the time hid.
std::string_view segment_meaning(Category category, bool inferred);

class Budget {
 public:
  /// Adds all of `span`, with the time that no slice covers as the host's. O(log n), plus the slices in it.
  void add(const Slices& slices, Interval span);
  void add(Category category, Nanos time, bool inferred = false);
  Budget& operator+=(const Budget& other);
  /// What is left of each category, with that much taken out.
  [[nodiscard]] Budget without(const Budget& part) const;

  [[nodiscard]] Nanos operator[](Category category) const {
    return times_[static_cast<std::size_t>(category)];
  }
  /// The part of the category's time that was inferred.
  [[nodiscard]] Nanos inferred(Category category) const {
    return inferred_[static_cast<std::size_t>(category)];
  }

  /// The part of the host's time in which only cltare's own checks went on.
  [[nodiscard]] Nanos tracing() const { return inferred(Category::host); }
  [[nodiscard]] Budget without_tracing() const;

  [[nodiscard]] Nanos wall() const;
  [[nodiscard]] Nanos overhead() const;
  [[nodiscard]] Category largest() const;
  [[nodiscard]] std::optional<Category> largest_overhead() const;
  /// Those that have any time, in the categories' order.
  [[nodiscard]] std::vector<Segment> segments() const;

  bool operator==(const Budget&) const = default;

 private:
  std::array<Nanos, category_count> times_{};
  std::array<Nanos, category_count> inferred_{};
};

inline Budget budget_of(const Slices& slices, Interval span) {
  Budget budget;
  budget.add(slices, span);
  return budget;
}

/// One bar of a chart.
struct Bar {
  std::string name;
  Budget budget;
  std::string tag;  ///< A word below the name, such as "last".
  std::string tip;  ///< The name in full.

  bool operator==(const Bar&) const = default;
};

}  // namespace cltare
