#pragma once

#include "ui/model/snapshot.h"

namespace cltare {

/// A stretch of one run's timeline.
struct Excerpt {
  SnapshotPointer run;
  Interval view;
  /// If set, nothing outside it is drawn, and the axis counts from its begin.
  std::optional<Interval> only;
};

/// A cold start lasts a thousand times longer than an iteration, so each has a view of its own. A program's
/// first is what comes before its longest loop.
enum class Focus : std::uint8_t { first, iteration, everything };

/// Everything, while there is no such part yet. The view of an iteration is at least `least_length` long.
Excerpt excerpt_of(const Shown& shown, Focus focus, Nanos least_length = 0);

}  // namespace cltare
