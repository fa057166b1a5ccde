#include "core/analysis/budgets/budget.h"

#include <algorithm>

#include <numeric>

namespace cltare {

std::string segment_name(Category category, bool inferred) {
  // On screen, "host" is kept for the computer itself.
  std::string name(category == Category::host ? "own code" : word(category));
  if (!inferred) return name;
  if (category == Category::host) return "tracing";
  if (category == Category::startup) return "clean-up (inferred)";
  return (category == Category::compile ? "hidden " : "") + name + " (inferred)";
}

std::string_view segment_meaning(Category category, bool inferred) {
  if (!inferred) return meaning(category);
  if (category == Category::host) return "cltare's own checks, between the calls";
  if (category == Category::startup)
    return "of the drivers and the system, once the program's own code has ended";
  if (category == Category::compile) return "in a first launch, or a query for binaries";
  return category == Category::compute ? "command buffers, of which only the end is timed"
                                       : "in the launch that first uses a buffer";
}

void Budget::add(const Slices& slices, Interval span) {
  Nanos uncovered = span.length();
  slices.walk_from(span.begin, [&](const Item& slice) {
    const Activity& activity = slice.activity;
    const Nanos time = overlap(activity.span, span).length();
    add(activity.category, time, activity.inferred);
    uncovered -= time;
    return activity.span.end < span.end;
  });
  add(Category::host, uncovered);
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

Budget Budget::without(const Budget& part) const {
  Budget rest;
  for (std::size_t index = 0; index < category_count; ++index) {
    rest.times_[index] = Interval{part.times_[index], times_[index]}.length();
    rest.inferred_[index] =
        std::min(Interval{part.inferred_[index], inferred_[index]}.length(), rest.times_[index]);
  }
  return rest;
}

Budget Budget::without_tracing() const {
  Budget rest = *this;
  rest.add(Category::host, -tracing(), true);
  return rest;
}

Nanos Budget::wall() const {
  return std::accumulate(times_.begin(), times_.end(), Nanos{0});
}

Nanos Budget::overhead() const {
  Nanos sum = 0;
  for (const Category category : all_categories) sum += is_overhead(category) ? (*this)[category] : 0;
  return sum;
}

Category Budget::largest() const {
  return std::ranges::max(all_categories, {}, [&](Category category) { return (*this)[category]; });
}

std::optional<Category> Budget::largest_overhead() const {
  const auto cost = [&](Category category) { return is_overhead(category) ? (*this)[category] : 0; };
  const Category worst = std::ranges::max(all_categories, {}, cost);
  return cost(worst) > 0 ? std::optional(worst) : std::nullopt;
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
