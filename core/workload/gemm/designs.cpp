#include "core/workload/gemm/designs.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/workload/gemm/tilings.h"
#include "core/workload/kernel_building.h"
#include "kernels/sources.h"

namespace cltare {
namespace {

GemmDesign design_from(std::string name, std::string_view source, const Plan& plan,
                       const std::string& defines) {
  return {std::move(name),
          built_in_program(source, plan.precision, defines + (plan.batch > 1 ? " -D BATCHED" : ""))};
}

/// For the two kernels in which an item computes one element.
std::vector<GemmDesign> plain_designs(Kernel kernel, const Plan& plan, const DeviceInfo& device) {
  const auto& sides = device.largest_group_sides;
  std::vector<GemmDesign> designs;
  for (const std::size_t side : {16, 8, 4, 1}) {
    const bool is_tiled = kernel == Kernel::tiled;
    const std::size_t local_bytes = is_tiled ? 2 * side * side * element_bytes(plan.precision) : 0;
    const bool fits = side * side <= device.largest_group && sides.size() >= 2 &&
                      side <= std::min(sides[0], sides[1]) && local_bytes <= device.local_memory_bytes;
    if (side > 1 && !fits) continue;
    GemmDesign& design = designs.emplace_back(
        is_tiled ? design_from("gemm_tiled", kernels::gemm_tiled, plan, fmt::format(" -D SIDE={}", side))
                 : design_from("gemm_naive", kernels::gemm_naive, plan, ""));
    design.group_width = design.group_height = side;
    design.tile_rows = design.tile_columns = static_cast<std::int64_t>(side);
  }
  return designs;
}

GemmDesign tuned_design(const Tiling& tiling, const Plan& plan, const DeviceInfo& device) {
  const std::int64_t lanes = vector_lanes(plan.precision, device);
  const std::string defines =
      fmt::format(" -D LANES={} -D TILE_ROWS={} -D TILE_COLUMNS={} -D DEPTH={} -D ROWS={} -D COLUMNS={}",
                  lanes, tiling.tile_rows, tiling.tile_columns, tiling.depth, tiling.rows, tiling.columns);
  GemmDesign design;
  if (device.type == DeviceType::cpu) {
    design = design_from("gemm_cpu", kernels::gemm_cpu, plan,
                         fmt::format("{} -D PACK_ROWS={}", defines, rows_per_packing_item));
    design.panel_width = tiling.columns;
  } else {
    const auto lanes_for = [&](std::int64_t row) { return row % lanes == 0 ? lanes : 1; };
    design = design_from("gemm_gpu", kernels::gemm_gpu, plan,
                         fmt::format("{} -D BY_COLUMNS={:d} -D A_LANES={} -D B_LANES={}", defines,
                                     tiling.by_columns, lanes_for(plan.shape.k), lanes_for(plan.shape.n)));
  }
  design.group_width = group_items(tiling, device);
  design.tile_rows = tiling.tile_rows;
  design.tile_columns = tiling.tile_columns;
  return design;
}

}  // namespace

std::vector<GemmDesign> gemm_designs(Kernel kernel, const Plan& plan, const DeviceInfo& device) {
  if (kernel != Kernel::tuned) return plain_designs(kernel, plan, device);
  std::vector<GemmDesign> designs;
  for (const Share& share : plan.shares) {
    if (share.device.id == device.id && share.tiling)
      designs.push_back(tuned_design(*share.tiling, plan, device));
  }
  // A fallback has another group size, or the tuner would credit its time to the tiling that it replaced.
  const auto taken = designs.empty() ? 0 : static_cast<std::int64_t>(designs.front().group_width);
  for (const Tiling& tiling : default_tilings(plan, device)) {
    if (taken == 1 || group_items(tiling, device) != taken)
      designs.push_back(tuned_design(tiling, plan, device));
  }
  return designs;
}

double packed_bytes(const GemmDesign& design, const GemmBatch& batch, Precision precision) {
  if (design.panel_width == 0) return 0;
  const std::int64_t columns = pieces(batch.shape.n, design.panel_width) * design.panel_width;
  return static_cast<double>(columns * batch.shape.k) *
         static_cast<double>(batch.count * element_bytes(precision));
}

bool is_small_batch(const Plan& plan) {
  return plan.batch > 1 && plan.shape.n <= 32;
}

}  // namespace cltare
