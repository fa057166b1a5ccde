// Iterations that don't all take the same time.
#include <cmath>

#include "core/analysis/findings/remedies.h"
#include "core/analysis/findings/rules.h"

namespace cltare::rules {
namespace {

constexpr double least_first_run_growth = 0.5;
/// A one-off cost stops mattering once the iterations take this many times as long as it does.
constexpr Nanos times_one_off_cost = 9;

constexpr std::size_t least_iterations_for_trend = 8;
constexpr std::size_t most_groups = 12;
constexpr double least_rising_share = 0.85;
constexpr double least_sudden_slowdown = 3;
constexpr Nanos least_time_lost = 20 * millisecond;

/// A job's first run holds its set-up. A program has none in its first iteration, and shares the machine with
/// its own other work.
struct Limits {
  Nanos first_cost;
  double slowdown;
};
constexpr Limits of_job{250 * millisecond, 1.15};
constexpr Limits of_program{100 * millisecond, 1.5};

/// Medians of consecutive groups, so that single slow iterations don't count.
std::vector<Nanos> group_medians(const std::vector<Nanos>& walls) {
  const std::size_t groups = std::min(walls.size(), most_groups);
  const auto start = [&](std::size_t group) { return walls.begin() + group * walls.size() / groups; };
  std::vector<Nanos> medians;
  for (std::size_t group = 0; group < groups; ++group)
    medians.push_back(spread_of({start(group), start(group + 1)}).median);
  return medians;
}

/// The share of all pairs in which the later value is the larger. Noise gives about a half.
double rising_share(const std::vector<Nanos>& values) {
  Nanos rising = 0;
  for (auto value = values.begin(); value != values.end(); ++value)
    rising += std::count_if(value + 1, values.end(), [&](Nanos later) { return later > *value; });
  return fraction(rising, std::ssize(values) * (std::ssize(values) - 1) / 2);
}

struct Slowdown {
  evidence::SlowingDown trend;
  std::size_t onset = 0;  ///< A position among the times.
  Nanos cost = 0;
};

/// Of times that rise steadily, or jump and stay up.
std::optional<Slowdown> slowdown_in(const std::vector<Nanos>& times, const Limits& limits) {
  if (times.size() < least_iterations_for_trend) return std::nullopt;
  const std::vector<Nanos> groups = group_medians(times);
  const auto quarter = std::ssize(groups) / 4;
  Slowdown found{{std::ssize(times), spread_of({times.begin(), times.begin() + std::ssize(times) / 4}).median,
                  spread_of({times.end() - std::ssize(times) / 4, times.end()}).median}};
  // It may have begun within the first quarter.
  if (times.size() >= least_iterations_for_trend * most_groups / 2)
    found.trend.early = std::min(found.trend.early, groups[0]);
  const Nanos early = found.trend.early;
  const bool has_risen =
      rising_share(groups) >= least_rising_share && fraction(found.trend.late, early) >= limits.slowdown;
  if (!has_risen &&
      fraction(*std::min_element(groups.end() - quarter, groups.end()), early) < least_sudden_slowdown)
    return std::nullopt;
  // The onset is the cut that leaves the fewest times on its wrong side.
  const auto slow =
      static_cast<Nanos>(std::sqrt(static_cast<double>(early) * static_cast<double>(found.trend.late)));
  std::int64_t lead = 0;
  std::int64_t best_lead = 0;
  for (std::size_t index = 0; index + 1 < times.size(); ++index) {
    lead += times[index] <= slow ? 1 : -1;
    if (lead <= best_lead) continue;
    best_lead = lead;
    found.onset = index + 1;
  }
  for (std::size_t group = 0; group < groups.size(); ++group)
    found.cost = bounded_sum(found.cost, bounded_product(Interval{early, groups[group]}.length(),
                                                         std::ssize(times) / std::ssize(groups)));
  return found;
}

/// What the commands that begin in `span` were asked to do.
struct Demand {
  double commands = 0;
  double bytes = 0;
  double work_items = 0;
  bool has_new_values = false;

  Demand(const ProfiledRun& run, Interval span, std::optional<NameId> kernel) {
    const std::span<const Call> calls = run.analysis.timing.calls.all();
    for (const Call& call :
         std::span(std::ranges::lower_bound(calls, span.begin, {}, &Call::begin), calls.end())) {
      if (call.begin >= span.end) break;
      const Command* command = run.analysis.timing.calls.command_of(call);
      if (command == nullptr || command->name != kernel.value_or(command->name)) continue;
      ++commands;
      bytes += static_cast<double>(command->bytes);
      has_new_values = has_new_values || command->has_new_values;
      if (const WorkSize* size = run.recording.work_size(command->work_size))
        work_items +=
            std::accumulate(size->global.begin(), size->global.end(), 1.0, std::multiplies<double>{});
    }
  }

  [[nodiscard]] bool exceeds(const Demand& other) const {
    constexpr double most_growth = 1.1;
    return commands > most_growth * other.commands || bytes > most_growth * other.bytes ||
           work_items > most_growth * other.work_items;
  }
};

std::optional<Finding> slowing_launches(const ProfiledRun& run, const LaunchTotal& launches) {
  std::vector<Nanos> times;
  for (const Interval& sample : launches.samples) times.push_back(sample.length());
  std::optional<Slowdown> found = slowdown_in(times, of_program);
  // An argument can say how much there is to do.
  if (!found || Demand(run, run.analysis.total.span, launches.name).has_new_values) return std::nullopt;
  const Interval onset = launches.samples[found->onset];
  return Finding{evidence::SlowingDown{launches.timed, found->trend.early, found->trend.late,
                                       static_cast<std::int64_t>(found->onset) * launches.stride + 1,
                                       onset.begin - origin_of(run.analysis),
                                       std::string(run.recording.name(launches.name))},
                 std::min(bounded_product(found->cost, launches.stride), launches.variant.time.value_or(0)),
                 onset,
                 {{Remedy::flush_denormals}},
                 site_list(launches.site)};
}

/// A job's later iterations, or those of a program's loop.
struct Repeated {
  const Budgets* first;  ///< Null if its time says nothing.
  const Steady& later;
  std::function<Interval(std::size_t)> span_of_later;
  const Loop* loop = nullptr;

  [[nodiscard]] const Limits& limits() const { return loop != nullptr ? of_program : of_job; }
};

std::vector<Repeated> repeated_regions(const ProfiledRun& run) {
  const Profile& analysis = run.analysis;
  std::vector<Repeated> all;
  if (analysis.steady) {
    all.push_back({analysis.first ? &*analysis.first : nullptr, *analysis.steady, [&](std::size_t position) {
                     const auto region =
                         std::ranges::find(analysis.regions, position + 1, &Region::iteration);
                     return region != analysis.regions.end() ? region->span : Interval{};
                   }});
  }
  for (const Loop& loop : analysis.loops) {
    const bool has_first = &loop == analysis.main_loop() && run.recording.program()->records_after == 0;
    all.push_back({has_first ? &loop.first : nullptr, loop.later,
                   [&](std::size_t position) { return loop.span_of(position + 1, position + 1); }, &loop});
  }
  return all;
}

/// Where its kernels grow, they are judged one by one, since only there is it known whether their work is
/// equal.
bool grows_between_kernels(const ProfiledRun& run, const Repeated& region, const Slowdown& found) {
  const Loop& loop = *region.loop;
  // Threads that share a driver or a device hold each other up, which is no growth.
  const auto competes = [&](const Loop& other) {
    return other.thread != loop.thread && !overlap(other.extent, loop.extent).empty();
  };
  if (std::ranges::any_of(run.analysis.loops, competes)) return false;
  const std::size_t count = loop.iterations.size();
  const std::array quarters{loop.span_of(1, count / 4), loop.span_of(count - count / 4, count - 1)};
  const auto compute_in = [&](Interval span) {
    return budget_of(run.analysis.activities.together(), span)[Category::compute];
  };
  const Nanos growth = (compute_in(quarters[1]) - compute_in(quarters[0])) / static_cast<Nanos>(count / 4);
  return 2 * growth <= found.trend.late - found.trend.early &&
         !Demand(run, quarters[1], {}).exceeds(Demand(run, quarters[0], {}));
}

std::optional<Finding> slowing_iterations(const ProfiledRun& run, const Repeated& region) {
  std::optional<Slowdown> found = slowdown_in(region.later.walls, region.limits());
  const Loop* loop = region.loop;
  if (!found || (loop != nullptr && !grows_between_kernels(run, region, *found))) return std::nullopt;
  const Interval onset = region.span_of_later(found->onset);
  // A loop's first iteration is one of them.
  const std::int64_t before = loop != nullptr ? 1 : 0;
  found->trend.iterations += before;
  found->trend.onset = static_cast<std::int64_t>(found->onset) + 1 + before;
  found->trend.onset_time = onset.begin - origin_of(run.analysis);
  return Finding{found->trend,
                 found->cost,
                 onset,
                 {{Remedy::find_growth}},
                 site_list(loop != nullptr ? loop->site : SiteId{})};
}

std::optional<Finding> costly_first(const ProfiledRun& run, const Repeated& region) {
  const Profile& analysis = run.analysis;
  const Budget& first = region.first->overall;
  const Nanos later = std::max<Nanos>(region.later.typical.overall.wall(), 1);
  const Nanos extra = first.wall() - later;
  if (extra < region.limits().first_cost || fraction(extra, later) < least_first_run_growth)
    return std::nullopt;
  const auto growth = [&](Category category) {
    return first[category] - region.later.budgets.overall[category];
  };
  const Category cause = std::ranges::max(all_categories, {}, growth);
  Finding finding{
      evidence::FirstRunCost{first.wall(), later, cause, growth(cause),
                             (times_one_off_cost * extra + later - 1) / later, region.loop != nullptr},
      extra,
      region.first->span,
      {{Remedy::set_up_once, {}, Basis::measured}},
      {},
      Finding::Kind::first_run,
      extra};
  if (region.loop == nullptr) return finding;
  // A later one that takes about as long has the same cause, such as a check in every tenth.
  if (2 * (first.wall() - region.later.spread.high) < extra) return std::nullopt;
  finding.proposals = {{cause == Category::compile ? Remedy::keep_cache : Remedy::warm_up}};
  finding.saving.reset();
  finding.sites =
      Blame(analysis)
          .add(total_sites(run.recording, analysis, analysis.activities, analysis.sites, finding.place),
               {cause})
          .sites();
  if (finding.sites.empty()) finding.sites = site_list(region.loop->site);
  return finding;
}

void first_run_cost(const ProfiledRun& run, Findings& findings) {
  for (const Repeated& region : repeated_regions(run)) {
    if (const auto found = region.first != nullptr ? costly_first(run, region) : std::nullopt)
      findings.push_back(*found);
  }
}

void slowing_down(const Whole<ProfiledRun>& run, Findings& findings) {
  std::optional<Finding> worst;
  const auto consider = [&](const std::optional<Finding>& found, Nanos margin) {
    if (found && found->cost >= least_time_lost && found->cost > (worst ? margin * worst->cost : 0))
      worst = found;
  };
  for (const LaunchTotal& launches : run.analysis.by_site.launches)
    consider(slowing_launches(run, launches), 1);
  // A kernel says more than the loop that it is in, unless it explains under half of that.
  for (const Repeated& region : repeated_regions(run)) consider(slowing_iterations(run, region), 2);
  if (worst) findings.push_back(*worst);
}

}  // namespace

void check_iterations(const ProfiledRun& run, Findings& findings) {
  apply_rules(run, findings, first_run_cost, slowing_down);
}

}  // namespace cltare::rules
