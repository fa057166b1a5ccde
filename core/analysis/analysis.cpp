#include "core/analysis/analysis.h"

#include "core/analysis/findings/savings.h"

namespace cltare {
namespace {

/// The totals that need only the graph. With no `counts`, all calls count.
Totals totals_of_graph(const Recording& recording, const Graph& graph, const CallFilter& counts) {
  return {total_calls(recording, graph.timing, counts), total_kernels(recording, graph.timing, counts)};
}

Totals with_totals_from_sweep(const ProfiledRun& run, Interval range, const CallFilter& counts,
                              Totals totals) {
  const auto& [recording, analysis] = run;
  add_waiting(recording, analysis.timing, analysis.activities, counts, totals.calls);
  totals.by_site = total_sites(recording, analysis, analysis.activities, analysis.sites, range);
  totals.samples = total_samples(analysis.host, analysis.sites, overlap(range, analysis.total.span));
  add_variants(recording, totals.by_site.launches, totals.kernels);
  return totals;
}

std::vector<OwnCode> own_code_within(const ProfiledRun& run, Interval range) {
  const auto& [recording, analysis] = run;
  return total_own_code(recording, analysis, analysis.activities, analysis.sites,
                        overlap(range, analysis.total.span));
}

}  // namespace

Analysis analyse(const Recording& recording) {
  Analysis analysis{{make_graph(recording)}};
  analysis.regions = find_regions(recording);
  analysis.prices = prices_in(recording);
  const std::vector<Region>& regions = analysis.regions;
  const auto is_no_trial = [&](Nanos time) {
    const Region* region = region_at(regions, time);
    return region == nullptr || region->phase != Phase::trial;
  };
  const bool has_trials = std::ranges::count(regions, Phase::trial, &Region::phase) > 0;
  const CallFilter counts = has_trials ? is_no_trial : CallFilter{};
  auto beside_sweep = std::async(launch_policy(recording), [&] {
    Totals totals = totals_of_graph(recording, analysis, counts);
    return std::pair(std::move(totals), untraced_time({recording, analysis}, {}));
  });
  analysis.activities = sweep(recording, analysis);
  const Activities& activities = analysis.activities;

  constexpr Interval all_time{0, INT64_MAX};
  analysis.total = budgets_within(activities, regions, all_time);
  if (std::ranges::count(regions, Phase::verify, &Region::phase) > 0)
    analysis.first =
        budgets_within(activities, regions, all_time, [](Phase phase) { return phase == Phase::first; });
  analysis.steady = find_steady(activities, regions, Phase::iteration);
  analysis.tuned = find_steady(activities, regions, Phase::tuned);
  analysis.unprofiled = find_unprofiled(regions);

  analysis.sites = SiteTable(recording);
  std::pair<Totals, Nanos> early = beside_sweep.get();
  auto totals = std::async(launch_policy(recording), [&] {
    return with_totals_from_sweep({recording, analysis}, all_time, counts, std::move(early.first));
  });
  analysis.loops = find_loops(recording, analysis.timing, activities, analysis.sites, analysis.total.span);
  analysis.outline = outline_of(regions, analysis.loops);
  analysis.has_main_loop = loops_dominate_run(analysis.loops, analysis.total.overall, activities);
  std::vector<OwnCode> own_code = own_code_within({recording, analysis}, all_time);
  static_cast<Totals&>(analysis) = totals.get();
  analysis.own_code = std::move(own_code);
  analysis.own_timing = find_own_timing(recording, analysis.timing, activities);
  if (std::ranges::any_of(analysis.own_code, [](const OwnCode& row) { return row.asleep > 0; }))
    analysis.pauses = find_pauses(recording, analysis, analysis.sites);
  analysis.processes = total_processes(recording, analysis, activities, analysis.total.span);
  analysis.blocked_read = find_blocked_read(recording, analysis.timing, activities, analysis.sites);
  std::tie(analysis.findings, analysis.prediction) =
      findings_with_savings({recording, analysis}, early.second);
  return analysis;
}

Totals totals_within(const ProfiledRun& run, Interval range) {
  const CallFilter counts = [&](Nanos begin) { return range.contains(begin); };
  Totals totals =
      with_totals_from_sweep(run, range, counts, totals_of_graph(run.recording, run.analysis, counts));
  totals.own_code = own_code_within(run, range);
  return totals;
}

}  // namespace cltare
