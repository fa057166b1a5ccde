#include "core/analysis/timeline/stretch_names.h"

namespace cltare {
namespace {

StretchName longest_function(const SiteTable& sites, const SampleCounter& samples, Nanos whole) {
  const std::vector<Charge> functions = charge_functions(sites, samples.totals());
  if (functions.empty()) return {};
  return {functions[0].site(), static_cast<float>(std::min(1.0, fraction(functions[0].times.all(), whole))),
          false, functions[0].times.of_helpers > functions[0].times.all() / 2};
}

/// The position of each run's first sample, the last run's first.
std::vector<std::size_t> starts_of_runs(const SiteTable& sites, std::span<const SampledTime> times) {
  constexpr Nanos price_of_cut = least_trusted_samples * sampling_period;
  struct Cutting {
    Nanos score = 0;
    std::size_t start = 0;   ///< Of its last run.
    std::size_t before = 0;  ///< The cutting that this run follows.
  };
  std::vector<Cutting> cuttings(1);
  std::map<FunctionId, std::size_t> latest;
  std::size_t best = 0;
  for (const SampledTime& time : times) {
    std::size_t& own = latest[sites.charged_function(*time.sample)];
    Cutting next = cuttings[own];
    if (cuttings[best].score - price_of_cut > next.score)
      next = {cuttings[best].score - price_of_cut, cuttings.size() - 1, best};
    next.score = bounded_sum(next.score, time.span.length());
    own = cuttings.size();
    if (next.score > cuttings[best].score) best = own;
    cuttings.push_back(next);
  }
  std::vector<std::size_t> starts;
  for (; best != 0; best = cuttings[best].before) starts.push_back(cuttings[best].start);
  return starts;
}

}  // namespace

std::vector<NamedStretch> cut_by_function(const SiteTable& sites, Interval pause,
                                          std::span<const SampledTime> times) {
  std::vector<NamedStretch> stretches;
  constexpr Nanos shortest = least_trusted_samples * sampling_period;
  if (pause.length() < shortest || times.empty()) return stretches;
  // No function gets a start or an end of which nothing was seen.
  const Interval head{pause.begin, times.front().span.begin};
  if (const Interval tail{times.back().span.end, pause.end}; tail.length() >= shortest) {
    stretches.push_back({tail});
    pause.end = tail.begin;
  }
  if (head.length() >= shortest) pause.begin = head.end;
  for (const std::size_t start : starts_of_runs(sites, times)) {
    const Interval span{start > 0 ? std::clamp(times[start].span.begin, pause.begin, pause.end) : pause.begin,
                        pause.end};
    SampleCounter samples;
    for (const SampledTime& time : times.subspan(start))
      samples.add(sites, *time.sample, time.span, time.is_helpers);
    stretches.push_back({span, longest_function(sites, samples, span.length())});
    times = times.first(start);
    pause.end = span.begin;
  }
  if (pause.end > head.begin) stretches.push_back({{head.begin, pause.end}});
  std::ranges::reverse(stretches);
  return stretches;
}

std::map<SiteId, StretchName> usual_functions(const SiteTable& sites, const std::vector<OwnCode>& gaps) {
  std::map<SiteId, std::pair<SampleCounter, Nanos>> by_site;
  for (const OwnCode& gap : gaps) {
    // The stretches of a single gap lie between different calls.
    if (gap.count == 1 || gap.samples.empty()) continue;
    auto& [samples, time] = by_site[gap.from];
    for (const SampleTotal& one : gap.samples) samples.add(one);
    time = bounded_sum(time, gap.time - gap.tracing);
  }
  std::map<SiteId, StretchName> names;
  for (const auto& [site, all] : by_site) {
    const StretchName name = longest_function(sites, all.first, all.second);
    if (2 * name.share >= 1) names[site] = {name.site, name.share, true, name.is_helpers};
  }
  return names;
}

}  // namespace cltare
