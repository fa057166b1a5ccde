#pragma once

#include <memory>

#include "core/analysis/lanes.h"

namespace cltare {

/// A run at one moment, with all that the views need. It never changes, so threads can share it.
struct Snapshot {
  Trace trace;
  Analysis analysis;
  std::vector<Lane> lanes;
};

using SnapshotPointer = std::shared_ptr<const Snapshot>;

SnapshotPointer make_snapshot(Trace trace);

/// What the views show.
struct Shown {
  SnapshotPointer current = make_snapshot({});
  /// The run whose first result is shown: the current one, or the cold run before the slider moved.
  SnapshotPointer first = current;
  bool is_running = false;
};

/// Whether the plans differ in nothing that a first result depends on, but for their split.
bool is_same_job(const Plan& a, const Plan& b);

}  // namespace cltare
