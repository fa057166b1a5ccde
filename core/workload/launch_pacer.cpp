#include "core/workload/launch_pacer.h"

namespace cltare {

Block LaunchPacer::next(const Block& whole, const Block& previous, double flops_per_group,
                        std::int64_t least_groups) const {
  Block block{previous.row, previous.column + previous.columns};
  if (block.column >= whole.columns) block = {previous.row + previous.rows, 0};
  if (block.row >= whole.rows) return {};

  const double affordable =
      std::min(flops_per_launch_ / flops_per_group, static_cast<double>(whole.groups()));
  const auto groups = std::max<std::int64_t>({static_cast<std::int64_t>(affordable), least_groups, 1});
  const bool takes_whole_rows = block.column == 0 && groups >= whole.columns;
  block.rows = takes_whole_rows ? std::min(groups / whole.columns, whole.rows - block.row) : 1;
  block.columns = std::min(groups, whole.columns - block.column);
  return block;
}

void LaunchPacer::observe(double flops, Nanos time) {
  // Growth is limited because one short launch says little about a long one.
  constexpr double fastest_growth = 4;
  const double at_this_speed = flops * fraction(target, std::max<Nanos>(time, 1));
  flops_per_launch_ = std::min(at_this_speed, fastest_growth * std::max(flops, flops_per_launch_));
}

}  // namespace cltare
