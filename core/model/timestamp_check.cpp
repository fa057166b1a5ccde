#include "core/model/timestamp_check.h"

#include "core/model/text.h"

namespace cltare {
namespace {

// Two healthy clocks differ by parts per million, and a slewed system clock by up to 0.05%.
constexpr Nanos spans_per_allowed_drift = 200;
// A driver re-synchronises its two clocks now and then, which moves timestamps by some microseconds.
constexpr Nanos allowed_jitter = 100 * microsecond;
constexpr std::uint64_t coarsest_timer = 10 * millisecond;
// A coarse timer can miss a short kernel, but a fine one can't miss a long kernel.
constexpr Nanos fine_timer = microsecond;
constexpr Nanos long_kernel = millisecond;

}  // namespace

TimestampCheck::TimestampCheck(std::uint64_t timer_resolution_ns)
    : granularity_(static_cast<Nanos>(std::min(timer_resolution_ns, coarsest_timer))) {}

Nanos TimestampCheck::allowance(Nanos span) const {
  return allowed_jitter + 2 * granularity_ + std::max<Nanos>(span, 0) / spans_per_allowed_drift;
}

std::optional<std::string> TimestampCheck::pace_fault(const ObservedCommand& earlier,
                                                      const ObservedCommand& later) const {
  const Nanos advance = timestamp_distance(earlier.timestamps.queued, later.timestamps.queued);
  const Nanos least = later.enqueue.begin - earlier.enqueue.end;
  const Nanos most = later.enqueue.end - earlier.enqueue.begin;
  if (advance >= least - allowance(most) && advance <= most + allowance(most)) return std::nullopt;
  const std::string host = " while the host's advanced " + format_duration(advance < least ? least : most);
  if (advance == 0) return "the device's clock stood still" + host;
  if (advance < 0) return "the device's clock ran backwards" + host;
  if (advance / 1000 > most) return "the device's clock jumped ahead" + host;
  return "the device's clock advanced " + format_duration(advance) + host;
}

std::optional<std::string> TimestampCheck::fault(const ObservedCommand& command) {
  const Timestamps& timestamps = command.timestamps;
  if (timestamps.queued == 0 || timestamps.start == 0 || timestamps.end == 0)
    return "a command's timestamps are zero or missing";

  // SUBMIT is not checked: some drivers put it after START, and no time in the budget rests on it alone.
  const Nanos waited = timestamp_distance(timestamps.queued, timestamps.start);
  const Nanos ran = timestamp_distance(timestamps.start, timestamps.end);
  const Nanos seen = command.ended_by - command.enqueue.begin;
  if (ran < 0) return "a command ends before it starts";
  if (waited < -allowance(0)) return "a command starts before it was enqueued";
  if (ran > latest_time || waited > latest_time || waited + ran > seen + allowance(seen)) {
    return "a command's timestamps span more than the " + format_duration(seen) +
           " that the host saw it take";
  }
  if (command.kind == CommandKind::kernel && ran == 0 && granularity_ <= fine_timer && seen > long_kernel) {
    return "a kernel's START and END are the same, though the host waited " + format_duration(seen) +
           " for it";
  }

  // The previous command shows a jump, and the first a slow drift.
  for (const auto* earlier : {&previous_, &first_}) {
    if (!*earlier) continue;
    if (auto found = pace_fault(**earlier, command)) return found;
  }
  previous_ = command;
  if (!first_) first_ = command;
  return std::nullopt;
}

}  // namespace cltare
