#include "core/analysis/budgets/region_budgets.h"

#include <cmath>
#include <map>

namespace cltare {
namespace {

void add_to(Budgets& sum, const Budgets& more) {
  sum.overall += more.overall;
  for (std::size_t device = 0; device < sum.devices.size(); ++device)
    sum.devices[device] += more.devices[device];
}

/// Rounds the running total, not each part, so that budgets with equal wall times keep them.
Budget mean_of(const Budget& sum, std::int64_t count) {
  Budget mean;
  Nanos so_far = 0;
  for (const Segment& segment : sum.segments()) {
    so_far += segment.time;
    mean.add(segment.category, so_far / count - mean.wall(), segment.inferred);
  }
  return mean;
}

Budgets mean_of_middle_half(const Activities& activities, std::vector<const Region*> regions) {
  std::ranges::stable_sort(regions, {}, [](const Region* region) { return region->span.length(); });
  const std::size_t left_out = (regions.size() + 1) / 4;
  const auto middle = std::span(regions).subspan(left_out, regions.size() - 2 * left_out);
  Budgets mean{.devices = std::vector<Budget>(activities.devices.size())};
  std::map<DeviceIndex, std::size_t> times_last;
  for (const Region* region : middle) {
    add_to(mean, budgets_of(activities, *region));
    ++times_last[region->last_device];
  }
  mean.overall = mean_of(mean.overall, std::ssize(middle));
  for (Budget& budget : mean.devices) budget = mean_of(budget, std::ssize(middle));
  mean.last_device =
      std::ranges::max_element(times_last, {}, [](const auto& entry) { return entry.second; })->first;
  return mean;
}

}  // namespace

Budgets budgets_of(const Activities& activities, const Region& region) {
  Budgets budgets{{}, std::vector<Budget>(activities.devices.size()), region.last_device, region.span};
  if (region.device_spans.empty()) {
    budgets.overall.add(activities.together(), region.span);
    for (std::size_t device = 0; device < budgets.devices.size(); ++device)
      budgets.devices[device].add(activities.devices[device], region.span);
    return budgets;
  }
  for (const auto& [device, span, cpu_time] : region.device_spans) {
    budgets.devices[device].add(Category::host, span.begin - region.span.begin);
    budgets.devices[device].add(activities.devices[device], span);
  }
  if (region.last_device != no_device) budgets.overall = budgets.devices[region.last_device];
  budgets.overall.add(Category::host, region.span.length() - budgets.overall.wall());
  for (Budget& budget : budgets.devices) budget.add(Category::idle, region.span.length() - budget.wall());
  return budgets;
}

Budgets budgets_within(const Activities& activities, const std::vector<Region>& regions, Interval range,
                       bool (*counts)(Phase)) {
  Budgets sum{.devices = std::vector<Budget>(activities.devices.size())};
  for (const Region& whole : regions) {
    const Interval span = overlap(whole.span, range);
    if (span.empty() || !counts(whole.phase)) continue;
    Region region = whole;
    region.span = span;
    // A device's part that lies outside the range becomes an empty one at that edge.
    for (DeviceSpan& part : region.device_spans)
      part.span = {std::clamp(part.span.begin, span.begin, span.end),
                   std::clamp(part.span.end, span.begin, span.end)};
    const Budgets more = budgets_of(activities, region);
    add_to(sum, more);
    sum.last_device = more.last_device;
    sum.span = hull(sum.span, span);
  }
  return sum;
}

std::optional<Steady> find_steady(const Activities& activities, const std::vector<Region>& regions,
                                  Phase phase) {
  std::vector<const Region*> finished;
  std::vector<Nanos> walls;
  for (const Region& region : regions) {
    if (!region.is_finished(phase)) continue;
    finished.push_back(&region);
    walls.push_back(region.span.length());
  }
  if (walls.empty()) return std::nullopt;
  const Spread spread = spread_of(walls);
  const Region& median = *finished[std::ranges::find(walls, spread.median) - walls.begin()];
  Budgets typical = mean_of_middle_half(activities, std::move(finished));
  typical.span = median.span;
  return Steady{budgets_of(activities, median), std::move(typical), std::move(walls), spread};
}

std::optional<Unprofiled> find_unprofiled(const std::vector<Region>& regions) {
  std::vector<Nanos> walls;
  std::vector<Nanos> extras;
  for (std::size_t index = 0; index + 1 < regions.size(); ++index) {
    // Restoring a capture's inputs can lie between the two.
    const std::size_t next = index + (regions[index + 1].phase == Phase::inputs ? 2 : 1);
    if (regions[index].phase != Phase::unprofiled || next >= regions.size() || !regions[next].finished)
      continue;
    walls.push_back(regions[index].span.length());
    extras.push_back(regions[next].span.length() - walls.back());
  }
  if (walls.empty()) return std::nullopt;
  // A sign test: by chance, half of the pairs would lean each way, with a standard deviation of √n / 2.
  constexpr double least_deviations = 2.5;
  const auto pairs = static_cast<double>(extras.size());
  const auto slower =
      static_cast<double>(std::ranges::count_if(extras, [](Nanos extra) { return extra > 0; }));
  const bool is_real = slower - pairs / 2 > least_deviations * std::sqrt(pairs) / 2;
  return Unprofiled{walls, spread_of(walls),
                    is_real ? std::optional(spread_of(extras).median) : std::nullopt};
}

}  // namespace cltare
