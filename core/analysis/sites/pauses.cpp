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
  std::map<Sample::State, std::int64_t> seen;
  bool polls = false;
};

Nanos interquartile_range(const Spread& spread) {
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
  if (period.count < least_beats || 20 * interquartile_range(period) > period.median) return false;
  const bool makes_up_for_work = interquartile_range(length) > oversleep / 4 &&
                                 3 * interquartile_range(period) < 2 * interquartile_range(length);
  const bool is_round = (period.median + error_of_timer) % millisecond <= 2 * error_of_timer &&
                        interquartile_range(period) < 2 * interquartile_range(length);
  return makes_up_for_work || is_round || is_frame_time(period.median) || is_frame_time(length.median);
}

Pauses classified(SiteId from, PauseSamples samples) {
  using enum Pauses::Kind;
  const Spread length = spread_of(std::move(samples.lengths));
  const Spread period = spread_of(std::move(samples.periods));
  const auto most = std::ranges::max_element(samples.seen, {}, [](const auto& one) { return one.second; });
  Pauses pauses{from,
                nap,
                most != samples.seen.end() ? std::optional(most->first) : std::nullopt,
                samples.polls,
                length.median,
                period.count >= least_beats ? period.median : 0,
                std::move(samples.wakes)};
  const bool is_sleep =
      pauses.seen ? pauses.seen == Sample::State::sleep : 10 * interquartile_range(length) <= length.median;
  if (pauses.polls) return pauses;
  if (keeps_a_period(length, period) && (is_sleep || !pauses.seen)) {
    pauses.kind = paced;
  } else if (!is_sleep) {
    pauses.kind = input;
  }
  return pauses;
}

}  // namespace

std::vector<Pauses> find_pauses(const Recording& recording, const Graph& graph, const SiteTable& sites) {
  struct Pauser {
    SiteId from{};
    Nanos last_end = 0;
    bool has_polled = false;  ///< In its last call.
    std::map<SiteId, Nanos> last_wakes;
  };
  std::vector<Pauser> threads(recording.threads.size() + 1);
  std::map<SiteId, PauseSamples> by_site;
  for (const Call& call : graph.timing.calls.all()) {
    Pauser& thread = threads[recording.thread_slot(call.thread)];
    const Interval pause{std::exchange(thread.last_end, call.end), call.begin};
    const bool polls = recording.function(call).id == ApiFunction::clGetEventInfo;
    const bool had_polled = std::exchange(thread.has_polled, polls);
    if (thread.from != SiteId{} && known_sleep(call) >= shortest_sleep) {
      PauseSamples& samples = by_site[thread.from];
      samples.wakes.push_back(&call);
      samples.lengths.push_back(pause.length());
      if (const Nanos last = std::exchange(thread.last_wakes[thread.from], call.begin))
        samples.periods.push_back(call.begin - last);
      samples.polls = samples.polls || (had_polled && polls);
      for (const SampledTime& time :
           graph.host.by_slot[recording.thread_slot(call.thread)].times_within(pause)) {
        if (!time.is_helpers && time.sample->state > Sample::State::blocked)
          ++samples.seen[time.sample->state];
      }
    }
    if (const SiteId site = sites.of(call); site != SiteId{}) thread.from = site;
  }
  std::vector<Pauses> all;
  for (auto& [from, samples] : by_site) all.push_back(classified(from, std::move(samples)));
  return all;
}

}  // namespace cltare
