#pragma once

#include <chrono>
#include <memory>

#include "core/analysis/lanes.h"

namespace cltare {

/// A run at one moment, with all that the views need. It never changes, so threads can share it.
struct Snapshot {
  Trace trace;
  Analysis analysis;
  std::vector<Lane> lanes;
  std::vector<std::string> notes;  ///< A program's, which take a pass over all its records.
};

using SnapshotPointer = std::shared_ptr<const Snapshot>;

SnapshotPointer make_snapshot(Trace trace);

/// From its first step to its last.
Interval whole_span(const Snapshot& run);

/// What the views show.
struct Shown {
  SnapshotPointer current = make_snapshot({});
  /// The run whose first result is shown: the current one, or the cold run before the slider moved.
  SnapshotPointer first = current;
  bool is_running = false;

  [[nodiscard]] bool has_results() const { return !is_running && current->trace.run; }
};

/// Why a run that is over is not complete. Otherwise empty.
std::string describe_shortfall(const Shown& shown);

/// Says when a live view may be brought up to date. Analysing and painting use the cores that a CPU device is
/// measured on, so they get a small share.
class UpdatePace {
 public:
  [[nodiscard]] bool is_due() const { return Clock::now() >= next_; }
  SnapshotPointer take_snapshot(const Trace& trace);

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds least_pause{140};

  Clock::time_point next_ = Clock::now() + least_pause;
};

/// Whether the plans differ in nothing that a first result depends on, but for their split.
bool is_same_job(const Plan& a, const Plan& b);

}  // namespace cltare
