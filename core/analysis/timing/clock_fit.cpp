#include "core/analysis/timing/clock_fit.h"

#include <algorithm>

namespace cltare {

bool ClockFit::take(const ObservedCommand& command) {
  const std::uint64_t origin = origin_.value_or(command.timestamps.queued);
  const Nanos queued = timestamp_distance(origin, command.timestamps.queued);
  const Nanos end = timestamp_distance(origin, command.timestamps.end);
  const Nanos least = command.enqueue.begin - queued;
  const Nanos most = std::max(least, std::min(command.enqueue.end - queued, command.ended_by - end));
  if (least > most_ || most < least_) return false;
  origin_ = origin;
  least_ = std::max(least_, least);
  most_ = std::min(most_, most);
  return true;
}

HostTimes ClockFit::place(const ObservedCommand& command) const {
  // A wide gap means that the host saw the ends late, while it always sees the calls begin.
  constexpr Nanos usual_latency = 50 * microsecond;
  const Nanos origin_on_host = least_ + std::min((most_ - least_) / 2, usual_latency);
  const auto place = [&](std::uint64_t stamp, Nanos least, Nanos most) {
    // Bounded before the sum, because SUBMIT may be anything.
    return origin_on_host + std::clamp(timestamp_distance(origin_.value_or(0), stamp), least - origin_on_host,
                                       most - origin_on_host);
  };
  HostTimes timestamps;
  timestamps.queued = place(command.timestamps.queued, command.enqueue.begin, command.ended_by);
  timestamps.start = place(command.timestamps.start, timestamps.queued, command.ended_by);
  timestamps.end = place(command.timestamps.end, timestamps.start, command.ended_by);
  timestamps.submit = place(command.timestamps.submit, timestamps.queued, timestamps.start);
  return timestamps;
}

}  // namespace cltare
