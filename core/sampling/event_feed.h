#pragma once

#include <deque>
#include <mutex>
#include <thread>

#include "core/sampling/perf_rings.h"
#include "core/sampling/python_reader.h"

namespace cltare {

/// Empties the rings on a thread of its own, since they hold only some 60 ms, and reads Python's frames while
/// those are still the tick's. It keeps only some ticks where there are more than can be unwound.
class EventFeed {
 public:
  explicit EventFeed(PerfRings rings);

  /// Adds an event with what the thread is blocked in, if it is blocked.
  void sample_blocked(SystemThread thread);
  /// Its ticks are of no use.
  void ignore(SystemThread thread);
  /// Keeps at most one in that many of each thread's ticks.
  void thin_out(std::uint32_t stride);

  /// All up to that time, in order.
  std::vector<HostEvent> take(Nanos until);
  [[nodiscard]] std::uint64_t lost();

 private:
  struct TickCount {
    std::uint32_t skipped = 0;
    std::uint32_t waits = 0;  ///< Since `counted_from_`.
    bool is_ignored = false;
  };

  void read_rings();
  void choose_pace(Nanos now);
  std::optional<std::uint32_t> periods_of(SystemThread thread, bool is_fault);
  void follow(HostEvent& event);
  void add_python(SystemThread thread, Backtrace& trace);
  void add(HostEvent event);

  std::mutex mutex_;
  PerfRings rings_;
  std::deque<HostEvent> events_;
  std::map<std::uint32_t, PythonReader> interpreters_;  ///< By process.
  std::map<SystemThread, TickCount> counts_;
  std::uint32_t least_stride_ = 1;
  std::uint32_t stride_ = 1;
  std::uint64_t ticks_ = 0;  ///< Since `counted_from_`.
  Nanos counted_from_ = 0;
  std::size_t waiting_ticks_ = 0;
  std::uint64_t dropped_ = 0;
  std::jthread thread_;
};

}  // namespace cltare
