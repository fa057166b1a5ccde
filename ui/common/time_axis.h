// Round numbers for time axes. No painting, so it is tested on its own.
#pragma once

#include <string>

#include "core/model/time.h"

namespace cltare {

/// The smallest of 1, 2, 5, 10, 20, 50 ... ns that cuts `span` into at most `most_parts`.
Nanos round_step(Nanos span, int most_parts);

struct TimeUnit {
  Nanos size;
  const char* name;
};

/// The largest unit of which `time` has at least one.
TimeUnit unit_for(Nanos time);

/// `time` in `unit`, with as many decimals as multiples of `step` need: "1.25 s".
std::string format_tick(Nanos time, Nanos step, TimeUnit unit);

}  // namespace cltare
