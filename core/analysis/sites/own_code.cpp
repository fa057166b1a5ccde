#include "core/analysis/sites/own_code.h"

#include <queue>
#include <unordered_map>

namespace cltare {
namespace {

/// Counts the time in which some command has run. It only goes forward.
class BusyClock {
 public:
  explicit BusyClock(const Slices& slices) : slices_(slices) {}

  Nanos at(Nanos time) {
    while (busy_.end <= time && cursor_.offset < slices_.end().offset) {
      const Activity next = slices_.read(cursor_).activity;
      if (next.category <= Category::copy) before_ += std::exchange(busy_, next.span).length();
    }
    return before_ + Interval{busy_.begin, std::min(busy_.end, time)}.length();
  }

 private:
  const Slices& slices_;
  Slices::Cursor cursor_;
  Interval busy_;
  Nanos before_ = 0;
};

class GapCounter {
 public:
  GapCounter(const Recording& recording, const Activities& activities, const SiteTable& sites, Interval range)
      : recording_(recording),
        sites_(sites),
        range_(range),
        clock_(activities.together()),
        threads_(recording.threads.size() + 1),
        latest_rows_(sites.size(), no_index) {
    for (const Detour& one : all_detours(recording))
      threads_[recording.thread_slot(one.thread)].detours.push_back({one.begin, one.end});
    for (OpenGap& thread : threads_) std::ranges::sort(thread.detours, std::greater{}, &Interval::begin);
  }

  /// Takes every call in turn.
  void add(const Call& call) {
    OpenGap& gap = threads_[recording_.thread_slot(call.thread)];
    // Only for the first thread is it known since when it has run.
    if (!std::exchange(has_begun_, true)) begin_gap(gap, {}, range_.begin);
    if (gap.is_open) add_pause(gap, call.begin, call.asleep_us);
    gap.last_end = std::max(gap.last_end, call.end);
    const SiteId site = sites_.of(call);
    if (site == SiteId{}) return;
    if (gap.is_open) end_gap(gap, site, call.begin);
    begin_gap(gap, site, call.end);
    gap.last_end = call.end;
  }

  std::vector<OwnCode> finish() && {
    OpenGap& last = *std::ranges::max_element(
        threads_, {}, [](const OpenGap& gap) { return std::pair(gap.is_open, gap.begin); });
    if (last.so_far.from != SiteId{}) {
      add_pause(last, range_.end, unknown_sleep);
      end_gap(last, {}, range_.end);
    }
    std::ranges::stable_sort(rows_, std::greater{}, &OwnCode::time);
    return std::move(rows_);
  }

 private:
  struct OpenGap {
    bool is_open = false;
    OwnCode so_far;
    Nanos begin = 0;
    Nanos busy_before = 0;  ///< The clock's reading at its begin.
    Nanos last_end = 0;     ///< Of the thread's last call.
    /// A folded run of calls tells of the sleep within it, and the pauses of that come after the record.
    Nanos sleep_to_come = 0;
    std::vector<Interval> detours;  ///< The layer's on this thread that are yet to come, the latest first.
  };

  [[nodiscard]] Nanos within_range(Nanos time) const {
    return std::max(std::min(time, range_.end), range_.begin);
  }

  void begin_gap(OpenGap& gap, SiteId site, Nanos time) {
    gap.is_open = true;
    gap.so_far = {.from = site, .count = 1};
    gap.begin = within_range(time);
    to_read_.emplace(gap.begin, &gap);
  }

  void add_pause(OpenGap& gap, Nanos until, std::uint32_t asleep_us) const {
    const Interval pause{gap.last_end > 0 ? gap.last_end : range_.begin, until};
    const Nanos counted = overlap(pause, range_).length();
    gap.so_far.time = bounded_sum(gap.so_far.time, counted);
    for (; !gap.detours.empty() && gap.detours.back().begin < until; gap.detours.pop_back()) {
      const Nanos length = overlap(gap.detours.back(), overlap(pause, range_)).length();
      gap.so_far.tracing = std::min(gap.so_far.tracing + length, gap.so_far.time);
    }
    if (asleep_us == unknown_sleep) gap.so_far.unmeasured = bounded_sum(gap.so_far.unmeasured, counted);
    if (asleep_us == unknown_sleep || (asleep_us == 0 && gap.sleep_to_come == 0)) return;
    const Nanos told = asleep_us * microsecond;
    const Nanos asleep = std::min(told + gap.sleep_to_come, pause.length());
    gap.sleep_to_come = std::max<Nanos>(told - asleep, 0);
    const auto share = static_cast<Nanos>(static_cast<double>(asleep) * fraction(counted, pause.length()));
    gap.so_far.asleep = bounded_sum(gap.so_far.asleep, std::min(share, counted));
  }

  void end_gap(OpenGap& gap, SiteId site, Nanos time) {
    const Nanos end = within_range(time);
    for (; !to_read_.empty() && to_read_.top().first <= end; to_read_.pop()) {
      if (const auto [begin, open] = to_read_.top(); open->begin == begin)
        open->busy_before = clock_.at(begin);
    }
    OwnCode& found = gap.so_far;
    if (found.time == 0) return;
    const Nanos busy = clock_.at(end) - gap.busy_before;
    found.device_idle = std::clamp<Nanos>(end - gap.begin - busy, 0, found.time);
    row_of(found.from, site).add(found);
  }

  OwnCode& row_of(SiteId from, SiteId to) {
    std::uint32_t& latest = latest_rows_[static_cast<std::size_t>(to)];
    if (latest == no_index || rows_[latest].from != from) {
      const std::uint64_t key = static_cast<std::uint64_t>(from) << 32 | static_cast<std::uint64_t>(to);
      latest = positions_.try_emplace(key, static_cast<std::uint32_t>(rows_.size())).first->second;
      if (latest == rows_.size()) rows_.push_back({from, to});
    }
    return rows_[latest];
  }

  const Recording& recording_;
  const SiteTable& sites_;
  Interval range_;
  BusyClock clock_;
  bool has_begun_ = false;
  std::vector<OpenGap> threads_;  ///< By id.
  /// Calls come in the order of their begins, so the clock is read for a gap's begin only once it gets there.
  std::priority_queue<std::pair<Nanos, OpenGap*>, std::vector<std::pair<Nanos, OpenGap*>>, std::greater<>>
      to_read_;
  std::vector<OwnCode> rows_;
  std::unordered_map<std::uint64_t, std::uint32_t> positions_;
  std::vector<std::uint32_t> latest_rows_;  ///< For each site, the row that last ended there.
};

}  // namespace

void OwnCode::add(const OwnCode& more) {
  count += more.count;
  for (const auto part :
       {&OwnCode::time, &OwnCode::asleep, &OwnCode::unmeasured, &OwnCode::tracing, &OwnCode::device_idle})
    this->*part = bounded_sum(this->*part, more.*part);
}

std::vector<OwnCode> total_own_code(const Recording& recording, const Timing& timing,
                                    const Activities& activities, const SiteTable& sites, Interval range) {
  if (sites.size() == 1) return {};
  GapCounter counter(recording, activities, sites, range);
  for (const Call& call : timing.calls.all()) counter.add(call);
  return std::move(counter).finish();
}

bool knows_idle_time(const Timing& timing) {
  return std::ranges::none_of(timing.devices, [](const DeviceTiming& device) {
    return device.has_commands && device.timer == Timer::none;
  });
}

}  // namespace cltare
