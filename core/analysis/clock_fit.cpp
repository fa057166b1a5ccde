#include "core/analysis/clock_fit.h"

#include <algorithm>

namespace cltare {

bool ClockFit::take(const Witnessed& command) {
  const std::uint64_t origin = origin_.value_or(command.stamps.queued);
  const Nanos queued = stamp_distance(origin, command.stamps.queued);
  const Nanos end = stamp_distance(origin, command.stamps.end);
  const Nanos least = command.enqueue.begin - queued;
  const Nanos most = std::max(least, std::min(command.enqueue.end - queued, command.done_by - end));
  if (least > most_ || most < least_) return false;
  origin_ = origin;
  least_ = std::max(least_, least);
  most_ = std::min(most_, most);
  return true;
}

HostStamps ClockFit::place(const Witnessed& command) const {
  const Nanos origin_on_host = least_ + (most_ - least_) / 2;
  const auto place = [&](std::uint64_t stamp, Nanos least, Nanos most) {
    // Bounded before the sum, because SUBMIT may be anything.
    return origin_on_host + std::clamp(stamp_distance(origin_.value_or(0), stamp), least - origin_on_host,
                                       most - origin_on_host);
  };
  HostStamps stamps;
  stamps.queued = place(command.stamps.queued, command.enqueue.begin, command.done_by);
  stamps.start = place(command.stamps.start, stamps.queued, command.done_by);
  stamps.end = place(command.stamps.end, stamps.start, command.done_by);
  stamps.submit = place(command.stamps.submit, stamps.queued, stamps.start);
  return stamps;
}

std::vector<HostStamps> map_to_host_clock(std::span<const Witnessed> commands) {
  std::vector<HostStamps> result;
  result.reserve(commands.size());
  while (!commands.empty()) {
    ClockFit fit;
    std::size_t count = 0;
    while (count < commands.size() && fit.take(commands[count])) ++count;
    for (const Witnessed& command : commands.first(count)) result.push_back(fit.place(command));
    commands = commands.subspan(count);
  }
  return result;
}

}  // namespace cltare
