#include "core/analysis/findings/busy_functions.h"

namespace cltare {
namespace {

using BusyFunction = evidence::HostBound::Function;

constexpr double least_function_share_of_idle = 0.15;

/// With the time of the thread that spends most in that site's function.
BusyFunction in_whole_run(const Profile& analysis, SiteId site, Interval work) {
  using enum BusyFunction::When;
  const SiteTable& sites = analysis.sites;
  BusyFunction function{site};
  Interval extent;
  for (const HostThread& thread : analysis.host.by_slot) {
    std::array<Nanos, 2> times{};  // Its own, and its helpers'.
    for (const auto& [span, sample, is_helpers] : thread.times) {
      if (sites.charged_function(*sample) != sites[site].function ||
          (site == SiteId{} && sample->state != Sample::State::system))
        continue;
      Nanos& time = times.at(is_helpers ? 1 : 0);
      time = bounded_sum(time, span.length());
      extent = hull(extent, span);
    }
    if (const Nanos time = bounded_sum(times[0], times[1]); time > function.time)
      function = {site, time, any, times[1] > times[0]};
  }
  if (extent.end <= work.begin) function.when = before_kernels;
  // A sample reaches back by a period.
  if (extent.begin + sampling_period >= work.end) function.when = after_kernels;
  return function;
}

}  // namespace

std::vector<BusyFunction> busiest_functions(const Profile& analysis, const std::vector<OwnCode>& rows,
                                            Nanos idle, Interval work) {
  constexpr std::size_t most = 3;
  // Each stretch counts as far as the devices idled in it. Threads can do that side by side.
  Nanos all_idle = idle;
  for (Nanos sum = 0; const OwnCode& row : rows)
    all_idle = std::max(all_idle, sum = bounded_sum(sum, row.device_idle));
  std::vector<SampleTotal> samples;
  for (const OwnCode& row : rows) {
    const double share = std::min(fraction(row.device_idle, row.time), 1.0) * fraction(idle, all_idle);
    for (SampleTotal one : row.samples) {
      one.time = static_cast<Nanos>(share * static_cast<double>(one.time));
      samples.push_back(one);
    }
  }
  std::vector<BusyFunction> functions;
  for (const Charge& one : charge_functions(analysis.sites, samples)) {
    if (functions.size() == most || fraction(one.times.all(), idle) < least_function_share_of_idle) break;
    // Only the stretches have the short waits that were missed.
    BusyFunction& function = functions.emplace_back(in_whole_run(analysis, one.site(), work));
    function.time = std::max(function.time, one.times.all());
    if (analysis.sites[one.callee].frame->function == "<module>")
      function.when = BusyFunction::When::importing;
  }
  if (fraction(unplaced_system_time(samples), idle) >= least_function_share_of_idle)
    functions.push_back(in_whole_run(analysis, {}, work));
  std::ranges::stable_sort(functions, std::greater{}, &BusyFunction::time);
  return functions;
}

}  // namespace cltare
