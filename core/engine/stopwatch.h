#pragma once

#include "core/io/clock.h"

namespace cltare {

template <class Action>
Nanos time_of(Action&& action) {
  const Nanos begin = host_time();
  action();
  return host_time() - begin;
}

/// Calls `sample` up to `most` times, but no longer than about `patience` once it has done so `least` times.
template <class Sample>
void repeat(int least, int most, Nanos patience, Sample&& sample) {
  const Nanos end = host_time() + patience;
  for (int done = 0; done < least || (done < most && host_time() < end); ++done) sample();
}

}  // namespace cltare
