#include "core/model/stamp_check.h"

#include "core/model/text.h"

namespace cltare {
namespace {

// Two healthy clocks differ by parts per million, and a slewed system clock by up to 0.05%.
constexpr Nanos spans_per_allowed_drift = 200;
// A driver re-synchronises its two clocks now and then, which moves stamps by some microseconds.
constexpr Nanos allowed_jitter = 100 * microsecond;
constexpr std::uint64_t coarsest_timer = 10 * millisecond;

}  // namespace

StampCheck::StampCheck(std::uint64_t timer_resolution_ns)
    : granularity_(static_cast<Nanos>(std::min(timer_resolution_ns, coarsest_timer))) {}

Nanos StampCheck::allowance(Nanos span) const {
  return allowed_jitter + 2 * granularity_ + std::max<Nanos>(span, 0) / spans_per_allowed_drift;
}

std::optional<std::string> StampCheck::pace_fault(const Witnessed& earlier, const Witnessed& later) const {
  const Nanos advance = stamp_distance(earlier.stamps.queued, later.stamps.queued);
  const Nanos least = later.enqueue.begin - earlier.enqueue.end;
  const Nanos most = later.enqueue.end - earlier.enqueue.begin;
  if (advance >= least - allowance(most) && advance <= most + allowance(most)) return std::nullopt;
  const std::string host = " while the host's advanced " + format_duration(advance < least ? least : most);
  if (advance == 0) return "the device's clock stood still" + host;
  if (advance < 0) return "the device's clock ran backwards" + host;
  if (advance / 1000 > most) return "the device's clock jumped ahead" + host;
  return "the device's clock advanced " + format_duration(advance) + host;
}

std::optional<std::string> StampCheck::fault(const Witnessed& command) {
  const Stamps& stamps = command.stamps;
  if (stamps.queued == 0 || stamps.start == 0 || stamps.end == 0)
    return "a command's stamps are zero or missing";

  // SUBMIT is not checked: some drivers put it after START, and no time in the budget rests on it alone.
  const Nanos waited = stamp_distance(stamps.queued, stamps.start);
  const Nanos ran = stamp_distance(stamps.start, stamps.end);
  const Nanos seen = command.done_by - command.enqueue.begin;
  if (ran < 0) return "a command ends before it starts";
  if (waited < -allowance(0)) return "a command starts before it was enqueued";
  if (ran > latest_time || waited > latest_time || waited + ran > seen + allowance(seen)) {
    return "a command's stamps span more than the " + format_duration(seen) + " that the host saw it take";
  }
  // A map can take no time, and a coarse timer can miss a short kernel.
  if (command.is_kernel && ran == 0 && granularity_ <= microsecond && seen > millisecond) {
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
