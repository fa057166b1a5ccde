#include "core/analysis/sites/pauses.h"

#include "core/model/statistics.h"

namespace cltare {
namespace {

constexpr Nanos shortest_sleep = 200 * microsecond;
constexpr std::size_t least_beats = 5;
/// A sleep lasts up to this much longer than was asked.
constexpr Nanos oversleep = 200 * microsecond;

struct PauseSamples {
  std::vector<const Call*> wakes;
  std::vector<Nanos> lengths;
  std::vector<Nanos> periods;
  std::array<std::int64_t, 3> seen{};  ///< By cause.
  bool polls = false;
};

Nanos range_of(const Spread& spread) {
  return spread.upper_quartile - spread.lower_quartile;
}

bool is_frame_time(Nanos time) {
  return std::ranges::any_of(std::array{24, 30, 60}, [&](Nanos rate) {
    return std::abs(time - second / rate - oversleep / 4) <= oversleep;
  });
}

/// A nap of one length makes a steady period too, if the work is steady. But that period is never steadier
/// than the nap, and seldom a round number.
bool keeps_a_period(const Spread& length, const Spread& period) {
  constexpr Nanos error_of_timer = 15 * microsecond;
  if (period.count < least_beats || 20 * range_of(period) > period.median) return false;
  const bool makes_up_for_work =
      range_of(length) > oversleep / 4 && 3 * range_of(period) < 2 * range_of(length);
  const bool is_round = (period.median + error_of_timer) % millisecond <= 2 * error_of_timer &&
                        range_of(period) < 2 * range_of(length);
  return makes_up_for_work || is_round || is_frame_time(period.median) || is_frame_time(length.median);
}

Pauses classified(SiteId from, PauseSamples samples) {
  using enum Pauses::Kind;
  const Spread length = spread_of(std::move(samples.lengths));
  const Spread period = spread_of(std::move(samples.periods));
  const auto [sleeps, locks, reads] = samples.seen;
  Pauses pauses{from,
                nap,
                sleeps + reads > locks,
                samples.polls,
                length.median,
                period.count >= least_beats ? period.median : 0,
                std::move(samples.wakes)};
  // Some runtimes sleep by waiting for a lock, with a time limit.
  const bool is_sleep = pauses.is_seen ? sleeps > reads : 10 * range_of(length) <= length.median;
  if (pauses.polls) return pauses;
  if (keeps_a_period(length, period) && reads <= sleeps) {
    pauses.kind = paced;
  } else if (!is_sleep) {
    pauses.kind = input;
  }
  return pauses;
}

}  // namespace

std::vector<Pauses> find_pauses(const Recording& recording, const CallIndex& calls, const SiteTable& sites) {
  struct Pauser {
    SiteId from{};
    Nanos last_end = 0;
    bool has_polled = false;  ///< In its last call.
    std::map<SiteId, Nanos> last_wakes;
    std::vector<Blocked> sightings;  ///< Those yet to come, the latest first.
  };
  std::vector<Pauser> threads(recording.threads.size() + 1);
  for (const Blocked& one : recording.blocked)
    threads[recording.thread_slot(one.thread)].sightings.push_back(one);
  for (Pauser& thread : threads) std::ranges::sort(thread.sightings, std::greater{}, &Blocked::time);
  std::map<SiteId, PauseSamples> by_site;
  for (const Call& call : calls.all()) {
    Pauser& thread = threads[recording.thread_slot(call.thread)];
    const Interval pause{std::exchange(thread.last_end, call.end), call.begin};
    const bool polls = recording.function(call).id == ApiFunction::clGetEventInfo;
    const bool had_polled = std::exchange(thread.has_polled, polls);
    const Nanos asleep = call.asleep_us != unknown_sleep ? call.asleep_us * microsecond : 0;
    if (thread.from != SiteId{} && asleep >= shortest_sleep) {
      PauseSamples& samples = by_site[thread.from];
      samples.wakes.push_back(&call);
      samples.lengths.push_back(pause.length());
      if (const Nanos last = std::exchange(thread.last_wakes[thread.from], call.begin))
        samples.periods.push_back(call.begin - last);
      samples.polls = samples.polls || (had_polled && polls);
      for (; !thread.sightings.empty() && thread.sightings.back().time < pause.end;
           thread.sightings.pop_back()) {
        const Blocked& one = thread.sightings.back();
        if (pause.contains(one.time))
          ++samples.seen.at(std::min<std::size_t>(static_cast<std::size_t>(one.cause), 2));
      }
    }
    if (const SiteId site = sites.of(call); site != SiteId{}) thread.from = site;
  }
  std::vector<Pauses> all;
  for (auto& [from, samples] : by_site) all.push_back(classified(from, std::move(samples)));
  return all;
}

}  // namespace cltare
