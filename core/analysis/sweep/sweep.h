// The third stage of the analysis: it gives each moment to one category, for each device and for all
// together.
//
// Durations can't just be added up, because things overlap: a blocking call contains its device's work, and
// threads and devices run side by side. So each part of a call, each wait for a free device and each running
// command becomes an activity with a category. Where several are under way, the one that comes first in
// Category gets the time.
//
// The sweep goes through the calls in time order. Activities that begin after their call, as most commands
// do, wait in a heap. A Resolver takes them in the order of their begins, keeps only the latest end in each
// category, and writes out the winner whenever that changes. It costs O(n log q) for q commands in flight,
// and holds nothing else but its output.
#pragma once

#include "core/analysis/graph/graph.h"
#include "core/analysis/rows/thread_rows.h"

namespace cltare {

/// Activities in time order, none overlapping.
using Slices = PackedItems;

/// What went on at each moment of a run.
struct Activities {
  std::vector<Slices> devices;
  Slices of_several;  ///< Of all devices at once. Empty if there is only one, whose own are the same.
  std::vector<Slices> processes;       ///< Of each by itself. Empty if there is only one.
  PackedItems waits;                   ///< The parts of calls in which a thread only waited for earlier work.
  std::vector<ThreadRow> thread_rows;  ///< All parts of calls, for the timeline.

  /// Of all threads and devices at once.
  [[nodiscard]] const Slices& together() const { return devices.size() == 1 ? devices[0] : of_several; }
};

Activities sweep(const Recording& recording, const Graph& graph);

/// Keeps the winning activity at each moment. Within a category, a measured one beats an inferred one.
Slices resolve(std::vector<Activity> activities);

/// The time in which a command could have run and hadn't started.
Activity wait_on_free_device(const PlacedCommand& command);

}  // namespace cltare
