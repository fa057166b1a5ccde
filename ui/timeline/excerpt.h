#pragma once

#include "ui/model/snapshot.h"

namespace cltare {

/// A stretch of one run's timeline.
struct Excerpt {
  SnapshotPointer run;
  Interval view;
};

/// A cold start lasts a thousand times longer than an iteration, so each has a view of its own.
enum class Focus : std::uint8_t { first, iteration, everything };

/// Everything, while there is no such part yet.
Excerpt excerpt_of(const Shown& shown, Focus focus);

}  // namespace cltare
