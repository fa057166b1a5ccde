#include "core/analysis/budget.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

namespace cltare {

Slices resolve(std::vector<Activity> activities) {
  std::ranges::sort(activities, {}, [](const Activity& activity) { return activity.span.begin; });
  Resolver resolver;
  for (const Activity& activity : activities) resolver.add(activity);
  return std::move(resolver).finish();
}

void Resolver::add(const Activity& activity) {
  if (activity.span.empty()) return;
  advance_to(activity.span.begin);
  const int rank = 2 * static_cast<int>(activity.category) + (activity.inferred ? 1 : 0);
  ends_[rank] = std::max(ends_[rank], activity.span.end);
  under_way_ |= 1U << rank;
}

Slices Resolver::finish() && {
  advance_to(INT64_MAX);
  if (!last_.span.empty()) slices_.append({last_});
  return std::move(slices_);
}

void Resolver::advance_to(Nanos time) {
  while (under_way_ != 0 && now_ < time) {
    const int rank = std::countr_zero(under_way_);
    const Activity winner{
        {now_, std::min(ends_[rank], time)}, static_cast<Category>(rank / 2), rank % 2 == 1};
    if (ends_[rank] <= time) under_way_ &= ~(1U << rank);
    if (winner.span.empty()) continue;
    if (last_.span.end == now_ && last_.category == winner.category && last_.inferred == winner.inferred) {
      last_.span.end = winner.span.end;
    } else if (const Activity done = std::exchange(last_, winner); !done.span.empty()) {
      slices_.append({done});
    }
    now_ = winner.span.end;
  }
  now_ = std::max(now_, time);
}

std::string segment_name(Category category, bool inferred) {
  std::string name(word(category));
  if (!inferred) return name;
  return name + (category == Category::compile ? " at launch (inferred)" : " (inferred)");
}

void Budget::add(const Slices& slices, Interval window, Category otherwise) {
  Nanos uncovered = window.length();
  slices.walk_from(window.begin, [&](const Item& slice) {
    const auto& [span, category, inferred] = slice.activity;
    const Nanos time = overlap(span, window).length();
    add(category, time, inferred);
    uncovered -= time;
    return span.end < window.end;
  });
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
