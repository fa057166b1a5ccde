#pragma once

#include <algorithm>
#include <cstdint>

namespace cltare {

/// A duration, or a point on the recording machine's monotonic clock.
using Nanos = std::int64_t;

constexpr Nanos microsecond = 1'000;
constexpr Nanos millisecond = 1'000'000;
constexpr Nanos second = 1'000'000'000;

/// Host times lie in [0, latest_time], which is four years of uptime, so sums of them cannot overflow.
constexpr Nanos latest_time = Nanos{1} << 57;

/// From `begin` up to, but without, `end`. Empty unless end > begin.
struct Interval {
  Nanos begin = 0;
  Nanos end = 0;

  [[nodiscard]] constexpr bool empty() const { return end <= begin; }
  [[nodiscard]] constexpr Nanos length() const { return empty() ? 0 : end - begin; }
  [[nodiscard]] constexpr bool contains(Nanos time) const { return begin <= time && time < end; }
  bool operator==(const Interval&) const = default;
};

constexpr Interval overlap(Interval a, Interval b) {
  return {std::max(a.begin, b.begin), std::min(a.end, b.end)};
}

/// The shortest interval that holds both. An empty one adds nothing.
constexpr Interval hull(Interval a, Interval b) {
  if (a.empty()) return b;
  if (b.empty()) return a;
  return {std::min(a.begin, b.begin), std::max(a.end, b.end)};
}

/// part / whole, and 0 where there is no whole.
constexpr double fraction(Nanos part, Nanos whole) {
  return whole > 0 ? static_cast<double>(part) / static_cast<double>(whole) : 0.0;
}

// For times from 0 to `latest_time`. Only a damaged file reaches that bound.

constexpr Nanos bounded_sum(Nanos a, Nanos b) {
  return std::min(a + b, latest_time);
}

constexpr Nanos bounded_product(Nanos time, std::int64_t count) {
  return std::min(time, latest_time / count) * count;
}

}  // namespace cltare
