#include "core/inspection/changes.h"

#include "core/analysis/kernel_verdict.h"
#include "core/workload/capture/launch_shape.h"

namespace cltare {

std::vector<LaunchChange> single_changes(const CapturedLaunch& launch, const DeviceInfo& device) {
  std::vector<LaunchChange> changes;
  if (!launch.has_source()) return changes;
  const auto has = [&](std::string_view option) { return launch.options.find(option) != std::string::npos; };
  if (has("-cl-opt-disable")) changes.push_back({.optimises = true});
  if (launch.grid.global[0] > 1 && launch.grid.global[1] > 1) changes.push_back({.swaps_dimensions = true});
  if (!has(relaxed_maths_option) && !launch.needs_exact_maths)
    changes.push_back({.added_options = std::string(relaxed_maths_option)});
  if (!has(single_constants_option) && device.has_f64)
    changes.push_back({.added_options = std::string(single_constants_option)});
  return changes;
}

std::vector<LaunchChange> local_size_changes(const CapturedLaunch& launch, const DeviceInfo& device,
                                             const LaunchChange& base) {
  using Candidates = std::vector<Grid::Sides>;
  std::vector<LaunchChange> changes;
  if (launch.uses_groups || device.largest_group_sides.size() < 3) return changes;
  const Grid grid = LaunchShape(launch, base).grid();
  const Candidates candidates =
      grid.global[1] <= 1
          ? Candidates{{256, 1, 1}, {64, 1, 1}, {1024, 1, 1}, {128, 1, 1}, {32, 1, 1}, {512, 1, 1}}
          : Candidates{{32, 8, 1}, {256, 1, 1}, {16, 16, 1}, {4, 64, 1},
                       {64, 4, 1}, {1, 256, 1}, {8, 32, 1},  {8, 8, 1}};
  const auto add = [&](const Grid::Sides& local) {
    LaunchChange change = base;
    change.local = Grid{.local = local};
    if (local != grid.local && std::ranges::count(changes, change) == 0) changes.push_back(change);
  };
  for (Grid::Sides local : candidates) {
    std::size_t items = 1;
    // Before OpenCL 2.0, a local size must divide the global one.
    for (std::size_t side = 0; side < local.size(); ++side) {
      local[side] = std::min<std::size_t>({local[side], grid.global[side], device.largest_group_sides[side]});
      while (local[side] > 1 && grid.global[side] % local[side] != 0) --local[side];
      items *= std::max<std::size_t>(local[side], 1);
    }
    if (items > 1 && items <= device.largest_group) add(local);
    if (changes.size() == 1) add({});
  }
  return changes;
}

}  // namespace cltare
