// Between time and pixels. No painting, so it is tested on its own.
#pragma once

#include <utility>

#include "core/model/time.h"

namespace cltare {

/// `view` stretched over `width` pixels from `left`.
struct Viewport {
  Interval view;
  double left = 0;
  double width = 1;

  [[nodiscard]] double x_of(Nanos time) const;
  [[nodiscard]] Nanos time_at(double x) const;
  /// At least 1.
  [[nodiscard]] Nanos time_of_pixels(double pixels) const;
  /// The left edge and the width of the part of `span` that is in view. The width is at least 1.
  [[nodiscard]] std::pair<double, double> place_of(Interval span) const;
};

constexpr Nanos narrowest_view = 200;

/// `view` made `factor` times as long, with `anchor` staying in place, and kept within `limits`.
Interval zoomed(Interval view, Nanos anchor, double factor, Interval limits);
Interval panned(Interval view, Nanos by, Interval limits);

/// With a little room on both sides.
Interval padded(Interval span);

}  // namespace cltare
