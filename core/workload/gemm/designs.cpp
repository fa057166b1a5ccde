#include "core/workload/gemm/designs.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/workload/gemm/defaults.h"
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
    design.tiling.tile_rows = design.tiling.tile_columns = static_cast<std::int64_t>(side);
  }
  return designs;
}

/// The kernel's name, and the files that make it up after gemm_tiles.cl.
std::pair<std::string, std::string> tuned_source(TileDesign design, const DeviceInfo& device) {
  if (is_cpu(device)) return {"gemm_cpu", std::string(kernels::gemm_cpu)};
  if (design == TileDesign::thin) return {"gemm_thin", std::string(kernels::gemm_thin)};
  if (design == TileDesign::tensor) return {std::string(tensor_kernel), std::string(kernels::gemm_mma)};
  return {"gemm_gpu", std::string(kernels::gemm_slices).append(kernels::gemm_gpu)};
}

/// Only those that its kernel reads, so that other jobs can use the same build.
std::string own_defines(const Tiling& tiling, const Plan& plan, const DeviceInfo& device) {
  const bool is_thin = tiling.design == TileDesign::thin;
  if (is_cpu(device)) return fmt::format(" -D IS_THIN={:d} -D PACK_ROWS={}", is_thin, rows_per_packing_item);
  if (is_thin) return "";
  const std::int64_t lanes = vector_lanes(plan.precision, device);
  return fmt::format(" -D A_IS_ALIGNED={:d} -D B_IS_ALIGNED={:d} -D {}", plan.shape.k % lanes == 0,
                     plan.shape.n % lanes == 0,
                     tiling.design == TileDesign::tensor
                         ? fmt::format("CAPABILITY={}", device.compute_capability)
                         : fmt::format("BY_COLUMNS={:d}", tiling.by_columns));
}

}  // namespace

GemmDesign tuned_design(const Tiling& tiling, const Plan& plan, const DeviceInfo& device) {
  const auto [name, source] = tuned_source(tiling.design, device);
  const std::int64_t lanes = vector_lanes(plan.precision, device);
  const std::int64_t items = group_items(tiling, device);
  const std::int64_t sums = is_cpu(device) ? lanes : 4;
  const std::string defines = fmt::format(
      " -D ITEMS={} -D SUMS={} -D LANES={} -D TILE_ROWS={} -D TILE_COLUMNS={} -D DEPTH={} -D ROWS={} -D "
      "COLUMNS={}{}",
      items, sums, lanes, tiling.tile_rows, tiling.tile_columns, tiling.depth, tiling.rows, tiling.columns,
      own_defines(tiling, plan, device));
  return {.kernel_name = name,
          .program = built_in_program(std::string(kernels::gemm_tiles) + source, plan.precision, defines),
          .group_width = static_cast<std::size_t>(items),
          .tiling = tiling,
          .packs_b = is_cpu(device) && tiling.design == TileDesign::general,
          .sums_per_item = sums};
}

std::vector<GemmDesign> gemm_designs(Kernel kernel, const Plan& plan, std::int64_t rows,
                                     const DeviceInfo& device) {
  if (kernel != Kernel::tuned) return plain_designs(kernel, plan, device);
  std::vector<GemmDesign> designs;
  for (const Share& share : plan.shares) {
    if (share.device.id == device.id && share.tiling)
      designs.emplace_back(tuned_design(*share.tiling, plan, device)).is_from_tuning = true;
  }
  // A fallback has another group size, or the tuner would credit its time to the tiling that it replaced.
  const auto taken = designs.empty() ? 0 : static_cast<std::int64_t>(designs.front().group_width);
  for (const Tiling& tiling : default_tilings(plan, rows, device)) {
    if (taken == 1 || group_items(tiling, device) != taken)
      designs.push_back(tuned_design(tiling, plan, device));
  }
  return designs;
}

double packed_bytes(const GemmDesign& design, const GemmBatch& batch, Precision precision) {
  if (!design.packs_b) return 0;
  const std::int64_t columns = ceil_div(batch.shape.n, design.tiling.columns) * design.tiling.columns;
  return static_cast<double>(columns * batch.shape.k) *
         static_cast<double>(batch.count * element_bytes(precision));
}

bool is_small_batch(const Plan& plan) {
  return plan.batch > 1 && plan.shape.n <= 32;
}

}  // namespace cltare
