#include "core/model/timestamp_check.h"

#include <utility>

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
// No clock with a wrong rate or unit is this far off from one command to the next.
constexpr Nanos least_leap = second;
// Over this span, a rate that is wrong by 2% shows.
constexpr Nanos span_that_proves_rate = 20 * millisecond;
constexpr std::size_t commands_per_allowed_fault = 100;
// One step of the clock spoils all the commands that are under way, such as a kernel and its transfers.
constexpr std::size_t most_sharing_a_fault = 4;
// A counter of 32 bits wraps about this often.
constexpr Nanos time_per_allowed_anchor = 4 * second;

bool lacks_timestamps(const Timestamps& timestamps) {
  return timestamps.queued == 0 || timestamps.start == 0 || timestamps.end == 0;
}

Nanos time_seen(const ObservedCommand& command) {
  return command.ended_by - command.enqueue.begin;
}

std::string describe_jump(Nanos advance, Nanos least, Nanos most) {
  const std::string host = " while the host's advanced " + format_duration(advance < least ? least : most);
  if (advance == 0) return "the device's clock stood still" + host;
  if (advance < 0) return "the device's clock ran backwards" + host;
  if (advance / 1000 > most) return "the device's clock jumped ahead" + host;
  return "the device's clock advanced " + format_duration(advance) + host;
}

void count_fault(TimerTally& tally, std::size_t& count, const std::string& fault) {
  ++count;
  if (tally.first_fault.empty()) tally.first_fault = fault;
}

}  // namespace

bool is_skewed(const ObservedCommand& command) {
  const Nanos waited = timestamp_distance(command.timestamps.queued, command.timestamps.start);
  return waited < -least_leap || waited > time_seen(command) + least_leap;
}

ObservedCommand without_skew(const ObservedCommand& command) {
  ObservedCommand plain = command;
  plain.timestamps.queued = plain.timestamps.submit = command.timestamps.start;
  const Nanos ran = timestamp_distance(command.timestamps.start, command.timestamps.end);
  plain.enqueue.end = std::max(command.enqueue.begin, command.ended_by - ran);
  return plain;
}

std::optional<std::string> TimerTally::verdict() const {
  const std::size_t rare = (believed + faults) / commands_per_allowed_fault;
  const auto wraps = static_cast<std::size_t>(span.length() / time_per_allowed_anchor);
  // A wrap costs the command that runs across it.
  if (faults > 1 + leaps + rare || (believed == 0 && !is_empty()) ||
      (has_lost_kernel && believed_kernels == 0))
    return first_fault;
  if (leaps > 3 + wraps || steps > (is_rate_proven ? 2 + rare : 0)) return first_jump;
  return std::nullopt;
}

TimestampCheck::TimestampCheck(std::uint64_t timer_resolution_ns)
    : granularity_(static_cast<Nanos>(std::min(timer_resolution_ns, coarsest_timer))) {}

Nanos TimestampCheck::allowance(Nanos span) const {
  return allowed_jitter + 2 * granularity_ + std::max<Nanos>(span, 0) / spans_per_allowed_drift;
}

std::optional<std::string> TimestampCheck::own_fault(const ObservedCommand& command) const {
  const Timestamps& timestamps = command.timestamps;
  if (lacks_timestamps(timestamps)) return "a command's timestamps are zero or missing";
  // SUBMIT is not checked: some drivers put it after START, and no time in the budget rests on it alone.
  const Nanos waited = is_skewed(command) ? 0 : timestamp_distance(timestamps.queued, timestamps.start);
  const Nanos ran = timestamp_distance(timestamps.start, timestamps.end);
  const Nanos seen = time_seen(command);
  if (ran < 0) return "a command ends before it starts";
  if (waited < -allowance(0)) return "a command starts before it was enqueued";
  if (ran > latest_time || waited + ran > seen + allowance(seen))
    return "a command's timestamps span more than the " + format_duration(seen) +
           " that the host saw it take";
  if (command.kind == CommandKind::kernel && ran == 0 && granularity_ <= fine_timer && seen > long_kernel)
    return "a kernel's START and END are the same, though the host waited " + format_duration(seen) +
           " for it";
  return std::nullopt;
}

bool TimestampCheck::keeps_pace(const Reading& earlier, const Reading& later) const {
  const Nanos advance = timestamp_distance(earlier.stamp, later.stamp);
  const Nanos most = later.time.end - earlier.time.begin;
  return advance >= later.time.begin - earlier.time.end - allowance(most) &&
         advance <= most + allowance(most);
}

bool TimestampCheck::continue_anchor(const Reading& reading, Belief& belief, TimerTally& tally) {
  for (std::size_t turn = 0; turn < most_anchors; ++turn) {
    const std::size_t index = (latest_anchor_ + turn) % most_anchors;
    std::optional<Anchor>& anchor = anchors_[index];
    if (!anchor || !keeps_pace(anchor->previous, reading) || !keeps_pace(anchor->first, reading)) continue;
    const Nanos between = reading.time.begin - anchor->first.time.end;
    const Nanos doubt = reading.time.length() + anchor->first.time.length();
    if (between >= span_that_proves_rate && doubt <= between / 100) tally.is_rate_proven = true;
    if (2 * reading.time.length() < anchor->first.time.length() &&
        anchor->first.time.length() > allowed_jitter)
      anchor->first = reading;
    anchor->previous = reading;
    belief.anchor = latest_anchor_ = index;
    return true;
  }
  return false;
}

void TimestampCheck::begin_anchor(const Reading& reading, Belief& belief, TimerTally& tally) {
  if (const std::optional<Anchor>& latest = anchors_[latest_anchor_]) {
    const Reading& earlier = keeps_pace(latest->previous, reading) ? latest->first : latest->previous;
    const Nanos advance = timestamp_distance(earlier.stamp, reading.stamp);
    const Nanos least = reading.time.begin - earlier.time.end;
    const Nanos most = reading.time.end - earlier.time.begin;
    const bool is_leap = advance < std::min<Nanos>(least, 0) - least_leap ||
                         (advance > least_leap && (advance - least_leap) / 100 > most);
    ++(is_leap ? tally.leaps : tally.steps);
    if (tally.first_jump.empty()) tally.first_jump = describe_jump(advance, least, most);
  }
  auto* const stalest = std::ranges::min_element(anchors_, {}, [](const std::optional<Anchor>& anchor) {
    return anchor ? anchor->previous.time.begin : -1;
  });
  *stalest = {reading, reading};
  belief.anchor = latest_anchor_ = stalest - anchors_.begin();
  belief.has_moved_anchors = true;
  predecessors_.clear();
}

/// Devices begin a command while the last one drains, so a small overlap is no fault.
bool TimestampCheck::overlaps_previous(const ObservedCommand& command, std::size_t anchor) {
  if (command.in_order_queue == QueueId{} || may_lack_timestamps(command.kind)) return false;
  const auto [earlier, its_anchor] = std::exchange(predecessors_[command.in_order_queue], {command, anchor});
  // Of two calls that were under way at once, either may have come first.
  if (earlier.ended_by == 0 || its_anchor != anchor || earlier.enqueue.end > command.enqueue.begin)
    return false;
  const auto ran = [](const ObservedCommand& one) {
    return timestamp_distance(one.timestamps.start, one.timestamps.end);
  };
  return timestamp_distance(command.timestamps.start, earlier.timestamps.end) >
         allowance(0) + std::min(ran(earlier), ran(command)) / 10;
}

std::optional<TimestampCheck::Belief> TimestampCheck::take(const ObservedCommand& command,
                                                           TimerTally& tally) {
  const bool is_kernel = command.kind == CommandKind::kernel;
  if (const auto fault = own_fault(command)) {
    if (may_lack_timestamps(command.kind)) return std::nullopt;
    if (!is_kernel && lacks_timestamps(command.timestamps)) {
      count_fault(tally, tally.unstamped, *fault);
    } else if (command.enqueue.begin >= latest_fault_end_ || ++sharing_fault_ > most_sharing_a_fault) {
      count_fault(tally, tally.faults, *fault);
      latest_fault_end_ = command.ended_by;
      sharing_fault_ = 1;
    }
    tally.has_lost_kernel = tally.has_lost_kernel || is_kernel;
    return std::nullopt;
  }
  Belief belief;
  // A command that may lack timestamps may also have any, so it is lost rather than begin an anchor.
  const bool may_begin = !may_lack_timestamps(command.kind) || !anchors_[latest_anchor_];
  const auto place = [&](const Reading& reading) {
    if (continue_anchor(reading, belief, tally)) return true;
    if (may_begin) begin_anchor(reading, belief, tally);
    return may_begin;
  };
  if (!place({command.timestamps.queued, command.enqueue}) ||
      (is_skewed(command) && !place({command.timestamps.start, without_skew(command).enqueue})))
    return std::nullopt;
  belief.refutes_previous = overlaps_previous(command, belief.anchor);
  if (belief.refutes_previous) count_fault(tally, tally.faults, "commands overlap in an in-order queue");
  ++tally.believed;
  if (is_kernel) ++tally.believed_kernels;
  tally.span = hull(tally.span, {command.enqueue.begin, command.ended_by});
  return belief;
}

}  // namespace cltare
