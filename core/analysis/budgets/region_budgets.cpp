#include "core/analysis/budgets/region_budgets.h"

#include <cmath>

namespace cltare {

Budgets budgets_of(const Activities& activities, const Region& region) {
  Budgets budgets{{}, std::vector<Budget>(activities.devices.size()), region.last_device, region.span};
  if (region.device_spans.empty()) {
    budgets.overall.add(activities.together(), region.span, Category::host);
    for (std::size_t device = 0; device < budgets.devices.size(); ++device)
      budgets.devices[device].add(activities.devices[device], region.span, Category::host);
    return budgets;
  }
  for (const auto& [device, span, cpu_time] : region.device_spans) {
    budgets.devices[device].add(Category::host, span.begin - region.span.begin);
    budgets.devices[device].add(activities.devices[device], span, Category::host);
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
    sum.overall += more.overall;
    for (std::size_t device = 0; device < sum.devices.size(); ++device)
      sum.devices[device] += more.devices[device];
    sum.last_device = more.last_device;
    sum.span = hull(sum.span, span);
  }
  return sum;
}

std::optional<Steady> find_steady(const Activities& activities, const std::vector<Region>& regions,
                                  Phase phase) {
  std::vector<Nanos> walls;
  for (const Region& region : regions) {
    if (region.is_finished(phase)) walls.push_back(region.span.length());
  }
  if (walls.empty()) return std::nullopt;
  const Spread spread = spread_of(walls);
  const auto median = std::ranges::find_if(regions, [&](const Region& region) {
    return region.is_finished(phase) && region.span.length() == spread.median;
  });
  return Steady{budgets_of(activities, *median), std::move(walls), spread};
}

std::optional<Unprofiled> find_unprofiled(const std::vector<Region>& regions) {
  std::vector<Nanos> walls;
  std::vector<Nanos> extras;
  for (std::size_t index = 0; index + 1 < regions.size(); ++index) {
    if (regions[index].phase != Phase::unprofiled || !regions[index + 1].finished) continue;
    walls.push_back(regions[index].span.length());
    extras.push_back(regions[index + 1].span.length() - walls.back());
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
