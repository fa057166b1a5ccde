#include "core/analysis/clock_fit.h"

#include <algorithm>

namespace cltare {
namespace {

/// Both ends are included.
struct Bounds {
  Nanos least;
  Nanos most;
};

/// For the host time at which the device's clock read `origin`.
Bounds bounds_from(const Witnessed& command, std::uint64_t origin) {
  const Nanos queued = stamp_distance(origin, command.stamps.queued);
  const Nanos end = stamp_distance(origin, command.stamps.end);
  const Nanos least = command.enqueue.begin - queued;
  return {least, std::max(least, std::min(command.enqueue.end - queued, command.done_by - end))};
}

HostStamps shifted(const Witnessed& command, std::uint64_t origin, Nanos origin_on_host) {
  const auto place = [&](std::uint64_t stamp, Nanos least, Nanos most) {
    // Bounded before the sum, because SUBMIT may be anything.
    return origin_on_host +
           std::clamp(stamp_distance(origin, stamp), least - origin_on_host, most - origin_on_host);
  };
  HostStamps stamps;
  stamps.queued = place(command.stamps.queued, command.enqueue.begin, command.done_by);
  stamps.start = place(command.stamps.start, stamps.queued, command.done_by);
  stamps.end = place(command.stamps.end, stamps.start, command.done_by);
  stamps.submit = place(command.stamps.submit, stamps.queued, stamps.start);
  return stamps;
}

}  // namespace

std::vector<HostStamps> map_to_host_clock(std::span<const Witnessed> commands) {
  std::vector<HostStamps> result;
  result.reserve(commands.size());
  while (!commands.empty()) {
    const std::uint64_t origin = commands.front().stamps.queued;
    Bounds fit = bounds_from(commands.front(), origin);
    std::size_t count = 1;
    for (; count < commands.size(); ++count) {
      const Bounds next = bounds_from(commands[count], origin);
      if (next.least > fit.most || next.most < fit.least) break;
      fit = {std::max(fit.least, next.least), std::min(fit.most, next.most)};
    }
    for (const Witnessed& command : commands.first(count)) {
      result.push_back(shifted(command, origin, fit.least + (fit.most - fit.least) / 2));
    }
    commands = commands.subspan(count);
  }
  return result;
}

}  // namespace cltare
