#include "core/analysis/budget.h"

#include <algorithm>
#include <numeric>

namespace cltare {

Slices resolve(const std::vector<Activity>& activities) {
  struct Edge {
    Nanos time;
    std::uint8_t rank;  ///< Twice the category, plus one if inferred.
    std::int8_t change;
  };
  std::vector<Edge> edges;
  edges.reserve(2 * activities.size());
  for (const Activity& activity : activities) {
    if (activity.span.empty()) continue;
    const auto rank =
        static_cast<std::uint8_t>(2 * static_cast<int>(activity.category) + (activity.inferred ? 1 : 0));
    edges.push_back({activity.span.begin, rank, 1});
    edges.push_back({activity.span.end, rank, -1});
  }
  std::ranges::sort(edges, {}, &Edge::time);

  Slices slices;
  std::array<std::int64_t, 2 * category_count> under_way{};
  for (std::size_t index = 0; index + 1 < edges.size(); ++index) {
    under_way[edges[index].rank] += edges[index].change;
    const Interval span{edges[index].time, edges[index + 1].time};
    const auto rank =
        std::ranges::find_if(under_way, [](std::int64_t count) { return count > 0; }) - under_way.begin();
    if (span.empty() || rank == std::ssize(under_way)) continue;
    const Activity winner{span, static_cast<Category>(rank / 2), rank % 2 == 1};
    Activity* last = slices.empty() ? nullptr : &slices.back();
    if (last != nullptr && last->span.end == span.begin && last->category == winner.category &&
        last->inferred == winner.inferred) {
      last->span.end = span.end;
    } else {
      slices.push_back(winner);
    }
  }
  return slices;
}

std::string segment_name(Category category, bool inferred) {
  std::string name(word(category));
  if (!inferred) return name;
  return name + (category == Category::compile ? " at launch (inferred)" : " (inferred)");
}

void Budget::add(const Slices& slices, Interval window, Category otherwise) {
  Nanos uncovered = window.length();
  auto slice =
      std::ranges::partition_point(slices, [&](const Activity& one) { return one.span.end <= window.begin; });
  for (; slice != slices.end() && slice->span.begin < window.end; ++slice) {
    const Nanos time = overlap(slice->span, window).length();
    add(slice->category, time, slice->inferred);
    uncovered -= time;
  }
  add(otherwise, uncovered);
}

void Budget::add(Category category, Nanos time, bool inferred) {
  times_[static_cast<std::size_t>(category)] += time;
  if (inferred) inferred_[static_cast<std::size_t>(category)] += time;
}

Budget& Budget::operator+=(const Budget& other) {
  for (std::size_t index = 0; index < category_count; ++index) {
    times_[index] += other.times_[index];
    inferred_[index] += other.inferred_[index];
  }
  return *this;
}

Nanos Budget::wall() const {
  return std::accumulate(times_.begin(), times_.end(), Nanos{0});
}

Nanos Budget::overhead() const {
  Nanos sum = 0;
  for (const Category category : all_categories) sum += is_overhead(category) ? (*this)[category] : 0;
  return sum;
}

std::optional<Category> Budget::largest_overhead() const {
  const auto cost = [&](Category category) { return is_overhead(category) ? (*this)[category] : 0; };
  const Category largest = std::ranges::max(all_categories, {}, cost);
  return cost(largest) > 0 ? std::optional(largest) : std::nullopt;
}

std::vector<Segment> Budget::segments() const {
  std::vector<Segment> result;
  for (const Category category : all_categories) {
    const Nanos measured = (*this)[category] - inferred(category);
    if (measured > 0) result.push_back({category, false, measured});
    if (inferred(category) > 0) result.push_back({category, true, inferred(category)});
  }
  return result;
}

}  // namespace cltare
