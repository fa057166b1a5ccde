// Maps a device's clock onto the host's.
//
// Few drivers can read both clocks at once. But over a short time the two differ only by an offset, and every
// command bounds that offset: its QUEUED lies inside the enqueue call, and its END before the return of the
// call that waited for it. A fit intersects the bounds of consecutive commands, and takes the middle of what
// is left, or stays near the calls' begins if that is wide. When drift has left no offset that suits the next
// command too, a new fit begins there.
//
// A command's place is then right to within the shortest enqueue call of its fit, and its length is the
// device's own figure. It costs O(1) for each command. The commands must have passed a TimestampCheck.
#pragma once

#include "core/model/timestamp_check.h"

namespace cltare {

/// On the host's clock, in order, and within what the host saw.
struct HostTimes {
  Nanos queued = 0;
  Nanos submit = 0;
  Nanos start = 0;
  Nanos end = 0;

  bool operator==(const HostTimes&) const = default;
};

/// One offset between the clocks, which fits all the commands that it has taken.
class ClockFit {
 public:
  /// False, and nothing changes, if no offset fits this one too. The first always fits.
  bool take(const ObservedCommand& command);
  [[nodiscard]] HostTimes place(const ObservedCommand& command) const;

 private:
  std::optional<std::uint64_t> origin_;
  // The bounds, both included, on the host time at which the device's clock read `origin_`.
  Nanos least_ = INT64_MIN;
  Nanos most_ = INT64_MAX;
};

}  // namespace cltare
