#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/analysis/sweep/sweep.h"

namespace cltare {

struct Durations {
  Nanos total = 0;
  Nanos first = 0;
  Nanos median = 0;
  Nanos tail = 0;  ///< The 99th percentile.
};

/// Slow paths of functions such as sin take some tens of bytes of private memory without harm.
constexpr std::uint64_t least_spilled_bytes = 128;

/// A kernel's launches with one build and one work size. It borrows those, and each is null if it is not
/// known.
struct Variant {
  const KernelVariant* build = nullptr;
  const WorkSize* work_size = nullptr;
  std::int64_t count = 0;
  std::optional<Nanos> time;
  std::optional<std::uint64_t> private_bytes;  ///< Of each work-item.
};

/// Of one function, or of one kernel on one device.
struct Total {
  std::string name;
  DeviceIndex device = no_device;  ///< For a function, only if all its calls were for that one.
  std::int64_t count = 0;          ///< For a kernel, without the launches that the driver refused.
  std::int64_t failed = 0;
  std::optional<Durations> time;  ///< None for a kernel without timestamps.
  Nanos waiting = 0;              ///< The part of a function's time in which it only waited for earlier work.
  Nanos hidden_compile = 0;       ///< Inferred: how long a kernel's launches stalled for its own compiles.
  std::vector<Variant> variants;  ///< Of a traced program's kernel, the longest first.
};

/// Whether a call that began then counts, and with it the command that it enqueued.
using CallFilter = std::function<bool(Nanos begin)>;

// Both give the longest first. With no `counts`, all calls count.
std::vector<Total> total_calls(const Recording& recording, const Timing& timing, const CallFilter& counts);
std::vector<Total> total_kernels(const Recording& recording, const Timing& timing, const CallFilter& counts);

/// Gives each function its waiting.
void add_waiting(const Recording& recording, const Timing& timing, const Activities& activities,
                 const CallFilter& counts, std::vector<Total>& calls);

}  // namespace cltare
