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

/// Samples only estimate a time that is known exactly. But where many are missing, the others can't stand for
/// them.
void fit_samples(OwnCode& row) {
  constexpr double least_coverage = 0.75;
  const double coverage = fraction(row.states().all(), row.time - row.tracing);
  if (coverage < least_coverage) return;
  for (SampleTotal& one : row.samples)
    one.time = static_cast<Nanos>(static_cast<double>(one.time) / coverage);
}

class GapCounter {
 public:
  GapCounter(const Recording& recording, const HostThreads& host, const Activities& activities,
             const SiteTable& sites, Interval range)
      : recording_(recording),
        sites_(sites),
        range_(range),
        clock_(activities.together()),
        threads_(host.by_slot.size()),
        latest_rows_(sites.size(), no_index) {
    for (std::size_t slot = 0; slot < threads_.size(); ++slot) {
      const HostThread& thread = host.by_slot[slot];
      OpenGap& gap = threads_[slot];
      gap.times = thread.times;
      gap.interludes = thread.interludes;
      if (thread.life.end == 0) continue;
      begin_gap(gap, {}, gap.last_end = within_range(thread.life.begin));
      to_read_.emplace(gap.end_of_life = within_range(thread.life.end), &gap);
    }
  }

  /// Takes every call in turn.
  void add(const Call& call) {
    OpenGap& gap = threads_[recording_.thread_slot(call.thread)];
    if (gap.is_open) add_pause(gap, call.begin, call.asleep_us);
    gap.last_end = std::max(gap.last_end, call.end);
    const SiteId site = sites_.of(call);
    if (site == SiteId{}) return;
    if (gap.is_open) end_gap(gap, site, call.begin);
    begin_gap(gap, site, call.end);
    gap.last_end = call.end;
  }

  std::vector<OwnCode> finish() && {
    for (OpenGap& gap : threads_) {
      if (!gap.is_open || (gap.so_far.from == SiteId{} && !recording_.is_sampled())) continue;
      add_pause(gap, gap.end_of_life, unknown_sleep);
      end_gap(gap, {}, gap.end_of_life);
    }
    for (const auto& [row, counter] : samples_) {
      rows_[row].samples = counter.totals();
      place_short_waits(rows_[row].samples);
      fit_samples(rows_[row]);
    }
    std::ranges::stable_sort(rows_, std::greater{}, &OwnCode::time);
    return std::move(rows_);
  }

 private:
  struct OpenGap {
    bool is_open = false;
    OwnCode so_far;
    Nanos begin = 0;
    Nanos end_of_life = 0;
    // The clock's readings at those two.
    Nanos busy_before = 0;
    Nanos busy_at_end = 0;
    Nanos last_end = 0;  ///< Of the thread's last call.
    /// A folded run of calls tells of the sleep within it, and the pauses of that come after the record.
    Nanos sleep_to_come = 0;
    // Those of the thread that are yet to come.
    std::span<const SampledTime> times;
    std::span<const Interlude> interludes;
    std::vector<SampledTime> taken;  ///< For this gap.
  };

  [[nodiscard]] Nanos within_range(Nanos time) const {
    return std::max(std::min(time, range_.end), range_.begin);
  }

  void begin_gap(OpenGap& gap, SiteId site, Nanos time) {
    gap.is_open = true;
    gap.so_far = {.from = site, .count = 1};
    gap.taken.clear();
    gap.begin = within_range(time);
    to_read_.emplace(gap.begin, &gap);
  }

  /// Gives how much of the pause is own code or the layer's.
  static Nanos take_interludes(OpenGap& gap, Interval pause, Nanos until) {
    Nanos counted = pause.length();
    for (; !gap.interludes.empty() && gap.interludes[0].activity.span.begin < until;
         gap.interludes = gap.interludes.subspan(1)) {
      const Interlude& one = gap.interludes[0];
      const Nanos length = std::min(overlap(one.activity.span, pause).length(), counted);
      if (one.is_tracing())
        gap.so_far.tracing = bounded_sum(gap.so_far.tracing, length);
      else
        counted -= length;
      // The sampler can miss a program's very last calls, so its ending goes on after them.
      if (!one.is_tracing() && one.activity.span.end > until) break;
    }
    return counted;
  }

  /// Gives how long they say that the thread was off its core.
  Nanos take_samples(OpenGap& gap, Nanos until) const {
    Nanos off_core = 0;
    for (; !gap.times.empty() && gap.times[0].span.begin < until; gap.times = gap.times.subspan(1)) {
      SampledTime time = gap.times[0];
      // A sample on a core is of the moment at its end.
      if (time.span.end > until && until < range_.end) break;
      time.span = overlap(time.span, range_);
      if (!time.span.empty()) gap.taken.push_back(time);
      if (time.is_helpers || !time.sample->is_on_core()) off_core = bounded_sum(off_core, time.span.length());
    }
    return off_core;
  }

  void add_pause(OpenGap& gap, Nanos until, std::uint32_t asleep_us) const {
    const Interval pause{gap.last_end, until};
    const Interval within = overlap(pause, range_);
    const Nanos counted = take_interludes(gap, within, until);
    const Nanos off_core = take_samples(gap, until);
    gap.so_far.time = bounded_sum(gap.so_far.time, counted);
    gap.so_far.tracing = std::min(gap.so_far.tracing, gap.so_far.time);
    if (asleep_us == unknown_sleep) {
      Nanos& part = recording_.is_sampled() ? gap.so_far.asleep : gap.so_far.unmeasured;
      part = bounded_sum(part, recording_.is_sampled() ? std::min(off_core, counted) : counted);
    }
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
      const auto [moment, open] = to_read_.top();
      if (open->begin == moment) open->busy_before = clock_.at(moment);
      if (open->end_of_life == moment) open->busy_at_end = clock_.at(moment);
    }
    OwnCode& found = gap.so_far;
    if (found.time == 0) return;
    const Nanos busy = (site == SiteId{} ? gap.busy_at_end : clock_.at(end)) - gap.busy_before;
    found.device_idle = std::clamp<Nanos>(end - gap.begin - busy, 0, found.time);
    OwnCode& row = row_of(found.from, site);
    row.add(found);
    for (const auto& [span, sample, is_helpers] : gap.taken)
      samples_[&row - rows_.data()].add(sites_, *sample, span, is_helpers);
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
  std::vector<OpenGap> threads_;  ///< By id.
  /// Calls come in the order of their begins, so the clock is read for a gap's begin only once it gets there.
  std::priority_queue<std::pair<Nanos, OpenGap*>, std::vector<std::pair<Nanos, OpenGap*>>, std::greater<>>
      to_read_;
  std::vector<OwnCode> rows_;
  std::map<std::size_t, SampleCounter> samples_;  ///< By row.
  std::unordered_map<std::uint64_t, std::uint32_t> positions_;
  std::vector<std::uint32_t> latest_rows_;  ///< For each site, the row that last ended there.
};

}  // namespace

StateTimes OwnCode::states() const {
  StateTimes times;
  for (const SampleTotal& one : samples) times.add(one);
  return times;
}

void OwnCode::add(const OwnCode& more) {
  samples.insert(samples.end(), more.samples.begin(), more.samples.end());
  count += more.count;
  for (const auto part :
       {&OwnCode::time, &OwnCode::asleep, &OwnCode::unmeasured, &OwnCode::tracing, &OwnCode::device_idle})
    this->*part = bounded_sum(this->*part, more.*part);
}

std::vector<OwnCode> total_own_code(const Recording& recording, const Graph& graph,
                                    const Activities& activities, const SiteTable& sites, Interval range) {
  if (sites.size() == 1) return {};
  GapCounter counter(recording, graph.host, activities, sites, range);
  for (const Call& call : graph.timing.calls.all()) counter.add(call);
  return std::move(counter).finish();
}

}  // namespace cltare
