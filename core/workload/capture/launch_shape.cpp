#include "core/workload/capture/launch_shape.h"

#include <fmt/format.h>

namespace cltare {

LaunchShape::LaunchShape(const CapturedLaunch& launch, const LaunchChange& change)
    : grid_(launch.grid),
      offset_(launch.offset),
      is_swapped_(change.swaps_dimensions && grid_.global[1] > 0) {
  if (is_swapped_) {
    for (Grid::Sides* sides : {&grid_.global, &grid_.local, &offset_}) std::swap((*sides)[0], (*sides)[1]);
  }
  // Swapped too, the local size would keep the same work-items together, and a GPU would gain nothing.
  if (is_swapped_ && launch.swap_keeps_local_size()) grid_.local = launch.grid.local;
  if (change.local) grid_.local = change.local->local;
  std::size_t room = 256;
  for (std::size_t side = 0; side < group_.size() && grid_.global[side] > 0; ++side) {
    group_[side] = grid_.local[side] > 0 ? grid_.local[side] : std::min<std::size_t>(room, 64);
    while (grid_.local[side] == 0 && grid_.global[side] % group_[side] != 0) --group_[side];
    room = std::max<std::size_t>(room / group_[side], 1);
    // The last dimension keeps a part's memory together, if it has enough groups for a slider.
    constexpr std::int64_t enough = 32;
    if (groups(side) >= std::min(rows(), enough)) side_ = side;
  }
}

std::int64_t LaunchShape::groups(std::size_t side) const {
  return group_[side] > 0 ? static_cast<std::int64_t>((grid_.global[side] - 1) / group_[side] + 1) : 1;
}

std::int64_t LaunchShape::groups_per_row() const {
  return groups((side_ + 1) % 3) * groups((side_ + 2) % 3);
}

Grid LaunchShape::grid_of(std::int64_t first, std::int64_t rows, bool fixes_groups) const {
  Grid part{grid_.global, fixes_groups ? group_ : grid_.local};
  part.global[side_] = std::min(rows * group_[side_], grid_.global[side_] - first * group_[side_]);
  return part;
}

Grid::Sides LaunchShape::offset_of(std::int64_t first) const {
  Grid::Sides part = offset_;
  part[side_] += (first + 1) * group_[side_];
  return part;
}

std::string LaunchShape::macros(bool is_in_parts, bool is_edited) const {
  const bool swaps_ids = is_swapped_ && !is_edited;
  if (!is_in_parts && !swaps_ids) return "";
  std::string text =
      fmt::format("#define CLTARE_SIDE(d) {}\n", swaps_ids ? "((d) < 2 ? 1 - (d) : (d))" : "(d)");
  // A macro's own name is not expanded again, so inside it that is the driver's function.
  const auto define = [&](std::string_view name, const std::string& where_split) {
    const std::string real = fmt::format("get_{}(CLTARE_SIDE(d))", name);
    text += fmt::format("#define get_{}(d) ", name);
    text += is_in_parts && !where_split.empty()
                ? fmt::format("(CLTARE_SIDE(d) == {} ? (size_t)({}) : {})\n", side_, where_split, real)
                : real + "\n";
  };
  define("global_id", fmt::format("get_global_id({}) - {}", side_, group_[side_]));
  define("global_size", std::to_string(grid_.global[side_]));
  define("global_offset", std::to_string(offset_[side_]));
  define("num_groups", std::to_string(rows()));
  define("group_id", fmt::format("(get_global_id(d) - {}) / {}", offset_[side_], group_[side_]));
  for (const char* name : {"local_id", "local_size", "enqueued_local_size"}) define(name, "");
  return text +
         "#define CLTARE_ID(d) (get_global_id(d) - get_global_offset(d))\n"
         "#define get_global_linear_id() "
         "((CLTARE_ID(2) * get_global_size(1) + CLTARE_ID(1)) * get_global_size(0) + CLTARE_ID(0))\n"
         "#define get_local_linear_id() "
         "((get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0))\n";
}

Plan with_change(Plan plan, LaunchChange change) {
  plan.change = std::move(change);
  plan.shape = {LaunchShape(plan.capture.value_or(CapturedLaunch{}), plan.change).rows(), 1, 1};
  std::vector<double> percents;
  percents.reserve(plan.shares.size());
  for (const Share& share : plan.shares) percents.push_back(share.percent);
  return share_out(plan, devices_of(plan), percents);
}

Plan ready_to_split(const Plan& plan) {
  if (!plan.capture || plan.change.local || plan.capture->grid.local[0] != 0) return plan;
  return with_change(plan, {.local = Grid{.local = LaunchShape(*plan.capture, {}).group()}});
}

}  // namespace cltare
