#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/model/trace.h"

namespace cltare {

struct Analysis;

struct Durations {
  Nanos total = 0;
  Nanos first = 0;
  Nanos median = 0;
  Nanos tail = 0;  ///< The 99th percentile.
};

/// Of one function, or of one kernel on one device.
struct Total {
  std::string name;
  DeviceIndex device = no_device;  ///< For a function, only if all its calls were for that one.
  std::int64_t count = 0;          ///< For a kernel, without the launches that the driver refused.
  std::int64_t failed = 0;
  std::optional<Durations> time;  ///< None for a kernel without stamps.
  Nanos waiting = 0;              ///< The part of a function's time in which it only waited for earlier work.
};

/// Whether a call that began then counts, and with it the command that it enqueued.
using CallFilter = std::function<bool(Nanos begin)>;

// With the longest first. `analysis` has its devices. With no `counts`, all do.

std::vector<Total> total_calls(const Trace& trace, const Analysis& analysis, const CallFilter& counts);
std::vector<Total> total_kernels(const Trace& trace, const Analysis& analysis, const CallFilter& counts);

}  // namespace cltare
