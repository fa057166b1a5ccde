#include "ui/timeline/viewport.h"

#include <cmath>

namespace cltare {
namespace {

Nanos scaled(Nanos time, double factor) {
  const auto limit = static_cast<double>(4 * latest_time);
  return std::llround(std::clamp(static_cast<double>(time) * factor, -limit, limit));
}

}  // namespace

double Viewport::x_of(Nanos time) const {
  return left + width * fraction(time - view.begin, view.length());
}

Nanos Viewport::time_at(double x) const {
  return view.begin + scaled(view.length(), (x - left) / width);
}

Nanos Viewport::time_of_pixels(double pixels) const {
  return std::max<Nanos>(1, scaled(view.length(), pixels / width));
}

std::pair<double, double> Viewport::place_of(Interval span) const {
  const Interval shown = overlap(span, view);
  return {x_of(shown.begin), std::max(1.0, x_of(shown.end) - x_of(shown.begin))};
}

Interval zoomed(Interval view, Nanos anchor, double factor, Interval limits) {
  const Nanos length = std::min(std::max(scaled(view.length(), factor), narrowest_view), limits.length());
  const Nanos begin = anchor - scaled(length, fraction(anchor - view.begin, view.length()));
  return panned({begin, begin + length}, 0, limits);
}

Interval panned(Interval view, Nanos by, Interval limits) {
  const Nanos begin = std::max(std::min(view.begin + by, limits.end - view.length()), limits.begin);
  return {begin, begin + view.length()};
}

Interval padded(Interval span) {
  const Nanos room = std::max(span.length() / 100, narrowest_view / 2);
  return {span.begin - room, span.begin + span.length() + room};
}

}  // namespace cltare
