#include "core/analysis/analysis.h"

#include "core/analysis/findings/rules.h"
#include "core/analysis/findings/savings.h"

namespace cltare {
namespace {

/// A function of its own, so that the rest of the graph is freed before the later stages need memory.
Analysis time_and_sweep(const Recording& recording) {
  CommandGraph graph = make_command_graph(recording, time_commands(recording));
  Activities activities = sweep(recording, graph);
  return {{}, std::move(graph.timing), std::move(activities), find_regions(recording)};
}

/// With no `counts`, all calls in the range count.
Totals make_totals(const AnalysedRun& run, Interval range, const CallFilter& counts) {
  const auto& [recording, analysis] = run;
  Totals totals{total_calls(recording, analysis.timing, analysis.activities, counts),
                total_kernels(recording, analysis.timing, counts),
                total_sites(recording, analysis.timing, analysis.activities, analysis.sites, range)};
  add_variants(recording, totals.by_site.launches, totals.kernels);
  return totals;
}

std::vector<OwnCode> own_code_within(const AnalysedRun& run, Interval range) {
  const auto& [recording, analysis] = run;
  return total_own_code(recording, analysis.timing, analysis.activities, analysis.sites,
                        overlap(range, analysis.total.span));
}

}  // namespace

Analysis analyse(const Recording& recording) {
  Analysis analysis = time_and_sweep(recording);
  const Activities& activities = analysis.activities;
  const std::vector<Region>& regions = analysis.regions;

  constexpr Interval all_time{0, INT64_MAX};
  analysis.total = budgets_within(activities, regions, all_time);
  if (std::ranges::count(regions, Phase::verify, &Region::phase) > 0)
    analysis.first =
        budgets_within(activities, regions, all_time, [](Phase phase) { return phase == Phase::first; });
  analysis.steady = find_steady(activities, regions, Phase::iteration);
  analysis.tuned = find_steady(activities, regions, Phase::tuned);
  analysis.unprofiled = find_unprofiled(regions);

  const auto is_no_trial = [&](Nanos time) {
    const Region* region = region_at(regions, time);
    return region == nullptr || region->phase != Phase::trial;
  };
  const bool has_trials = std::ranges::count(regions, Phase::trial, &Region::phase) > 0;
  const CallFilter counts = has_trials ? is_no_trial : CallFilter{};
  analysis.sites = SiteTable(recording);
  auto totals =
      std::async(policy_for(recording), [&] { return make_totals({recording, analysis}, all_time, counts); });
  analysis.loops = find_loops(recording, analysis.timing, activities, analysis.sites, analysis.total.span);
  analysis.has_main_loop = loops_dominate_run(analysis.loops, analysis.total.overall, activities);
  std::vector<OwnCode> own_code = own_code_within({recording, analysis}, all_time);
  static_cast<Totals&>(analysis) = totals.get();
  analysis.own_code = std::move(own_code);
  analysis.own_timing = find_own_timing(recording, analysis.timing, activities);
  analysis.prices = prices_in(recording);
  const AnalysedRun run{recording, analysis};
  auto untraced = std::async(policy_for(recording),
                             [&] { return recording.program() != nullptr ? untraced_time(run, {}) : 0; });
  Findings findings = apply_rules(run);
  if (recording.program() != nullptr) analysis.prediction = predict(run, untraced.get(), findings);
  analysis.findings = arranged(run, std::move(findings));
  return analysis;
}

Totals totals_within(const AnalysedRun& run, Interval range) {
  Totals totals = make_totals(run, range, [&](Nanos begin) { return range.contains(begin); });
  totals.own_code = own_code_within(run, range);
  return totals;
}

std::launch policy_for(const Recording& recording) {
  constexpr std::size_t events_worth_a_thread = 100'000;
  // While a program runs, the cores are its own.
  return recording.outcome && recording.events() > events_worth_a_thread ? std::launch::async
                                                                         : std::launch::deferred;
}

Nanos origin_of(const Analysis& analysis) {
  return analysis.regions.empty() ? 0 : analysis.regions.front().span.begin;
}

std::string command_name(const Recording& recording, const Command& command) {
  std::string name(recording.name(command.name));
  if (command.kind == CommandKind::kernel) return name;
  return std::string(word(command.kind)) + (name.empty() ? "" : " " + name);
}

Nanos hidden_copy_time(const Analysis& analysis, DeviceIndex device, Interval span) {
  Nanos hidden = 0;
  for (const PlacedCommand& command : analysis.timing.devices[device].commands) {
    const Category category = category_of(command.record->kind);
    const Interval running = overlap(command.running(), span);
    if (running.empty() || (category != Category::upload && category != Category::download)) continue;
    Budget meanwhile;
    meanwhile.add(analysis.activities.devices[device], running, Category::host);
    hidden = bounded_sum(hidden, meanwhile[Category::compute]);
  }
  return hidden;
}

}  // namespace cltare
