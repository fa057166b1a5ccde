// Holds a device's stamps against the host's clock, because drivers return nonsense with CL_SUCCESS.
#pragma once

#include <optional>
#include <string>

#include "core/model/trace.h"

namespace cltare {

/// A command's stamps, with what the host saw of it.
struct Witnessed {
  Stamps stamps;
  Interval enqueue;   ///< The call that enqueued it. QUEUED lies inside.
  Nanos done_by = 0;  ///< When a call that waited for it returned. END lies before.
  bool is_kernel = false;
};

/// to - from, which is right across a wrap of the 64-bit counter.
constexpr Nanos stamp_distance(std::uint64_t from, std::uint64_t to) {
  return static_cast<Nanos>(to - from);
}

/// Takes one device's commands in the order in which they were enqueued.
class StampCheck {
 public:
  explicit StampCheck(std::uint64_t timer_resolution_ns);

  /// What is wrong with the stamps, as a phrase with the evidence. None if they can be believed.
  std::optional<std::string> fault(const Witnessed& command);

 private:
  [[nodiscard]] Nanos allowance(Nanos span) const;
  [[nodiscard]] std::optional<std::string> pace_fault(const Witnessed& earlier, const Witnessed& later) const;

  Nanos granularity_;
  std::optional<Witnessed> first_;
  std::optional<Witnessed> previous_;
};

}  // namespace cltare
