#pragma once

#include <ctime>

#include "core/model/time.h"

namespace cltare {

inline Nanos read_clock(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return time.tv_sec * second + time.tv_nsec;
}

/// The clock of every record. It is the raw one because time synchronisation bends the other.
inline Nanos host_time() {
  return read_clock(CLOCK_MONOTONIC_RAW);
}

/// A system call of a microsecond or more, so it is read only outside timed intervals.
inline Nanos thread_cpu_time() {
  return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

}  // namespace cltare
