// Maps a device's clock onto the host's. Few drivers can read both clocks at once, but every command
// bounds their offset: QUEUED lies inside the enqueue call, and END before the return of the wait.
// The bounds of consecutive commands are intersected, and a new fit begins where drift has emptied the
// intersection. The error is at most the length of the shortest enqueue call of a fit. O(n).
#pragma once

#include <span>
#include <vector>

#include "core/model/stamp_check.h"

namespace cltare {

/// On the host's clock, in order, and within what the host saw.
struct HostStamps {
  Nanos queued = 0;
  Nanos submit = 0;
  Nanos start = 0;
  Nanos end = 0;

  bool operator==(const HostStamps&) const = default;
};

/// One offset between the clocks, which fits all the commands that it has taken.
class ClockFit {
 public:
  /// False, and nothing changes, if no offset fits this one too. The first always fits.
  bool take(const Witnessed& command);
  [[nodiscard]] HostStamps place(const Witnessed& command) const;

 private:
  std::optional<std::uint64_t> origin_;
  Nanos least_ =
      INT64_MIN;  ///< The host time at which the device's clock read `origin_`. Both ends are included.
  Nanos most_ = INT64_MAX;
};

/// `commands` are one device's, in the order of their enqueue calls, and have passed a StampCheck.
std::vector<HostStamps> map_to_host_clock(std::span<const Witnessed> commands);

}  // namespace cltare
