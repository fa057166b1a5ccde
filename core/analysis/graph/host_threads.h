// What each thread that makes calls did between them.
//
// Its own samples say that, but for the time in which it waited for another thread or process. That is
// inferred to be due to the helpers which ran meanwhile: the threads that make no calls themselves. Helpers
// can run side by side, so their samples are shortened until they fit the wait. It costs O(s log s) for s
// samples.
#pragma once

#include "core/analysis/graph/activity.h"
#include "core/analysis/timing/call_index.h"

namespace cltare {

/// A piece of a thread's time outside OpenCL, with the sample that tells what it went to.
struct SampledTime {
  Interval span;
  const Sample* sample = nullptr;
  bool is_helpers = false;
};

/// A stretch between two calls that is not the program's own code. It counts as inferred host time for the
/// layer's work, as startup for loading the drivers, and as inferred startup for cleaning up at exit.
struct Interlude {
  Activity activity;
  ThreadId thread{};

  [[nodiscard]] bool is_tracing() const { return activity.category == Category::host; }
};

struct HostThread {
  /// As far as it is known to have been there. It is open toward the program's start for the earliest thread,
  /// and toward its end for the latest. It ends at 0 for one that only asks and releases, as a driver's own
  /// does.
  Interval life;
  const Call* last_call = nullptr;
  std::uint32_t process = 0;          ///< A position among the processes.
  std::vector<SampledTime> times;     ///< By their ends.
  std::vector<Interlude> interludes;  ///< By their begins.

  /// Those that end within it.
  [[nodiscard]] std::span<const SampledTime> times_within(Interval pause) const;
};

struct HostThreads {
  std::vector<HostThread> by_slot;
  std::vector<std::uint32_t> processes;   ///< Their ids, in the order of their first calls.
  std::vector<Interlude> interludes;      ///< Of all threads, by their begins.
  std::vector<const Sample*> of_helpers;  ///< Those on a core, in order.
};

/// The result borrows the recording's tables.
HostThreads find_host_threads(const Recording& recording, const CallIndex& calls);

/// The layer's long work, by its ends.
std::vector<Detour> all_detours(const Recording& recording);

}  // namespace cltare
