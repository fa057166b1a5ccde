#include "core/job/gemm/designs.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/job/kernel_building.h"
#include "kernels/sources.h"

namespace cltare {
namespace {

GemmDesign design_from(std::string name, std::string_view source, const Plan& plan,
                       const std::string& defines) {
  return {std::move(name),
          built_in_program(source, plan.precision, defines + (plan.batch > 1 ? " -D BATCHED" : ""))};
}

GemmDesign with_square_groups(GemmDesign design, std::int64_t side, std::int64_t elements_an_item) {
  design.group_side = side;
  design.tile_rows = design.tile_columns = side * elements_an_item;
  return design;
}

GemmDesign naive(const Plan& plan, std::int64_t side) {
  return with_square_groups(design_from("gemm_naive", kernels::gemm_naive, plan, ""), side, 1);
}

GemmDesign tiled(const Plan& plan, std::int64_t side) {
  GemmDesign design = design_from("gemm_tiled", kernels::gemm_tiled, plan, fmt::format(" -D SIDE={}", side));
  design.local_memory_bytes = 2 * side * side * element_bytes(plan.precision);
  return with_square_groups(design, side, 1);
}

GemmDesign tuned_for_gpu(const Plan& plan, std::int64_t side, std::int64_t depth) {
  constexpr std::int64_t elements_an_item = 8;  // As in gemm_gpu.cl.
  const bool is_aligned = plan.shape.n % 4 == 0 && plan.shape.k % depth == 0;
  GemmDesign design =
      design_from("gemm_gpu", kernels::gemm_gpu, plan,
                  fmt::format(" -D SIDE={} -D DEPTH={}{}", side, depth, is_aligned ? " -D ALIGNED" : ""));
  design.local_memory_bytes = 2 * depth * (2 * side * elements_an_item + 4) * element_bytes(plan.precision);
  return with_square_groups(design, side, elements_an_item);
}

GemmDesign tuned_for_cpu(const Plan& plan, const DeviceInfo& device) {
  // A strip's sums, two vectors a row, must fit the registers: 16 with AVX2 and 32 with AVX-512.
  const std::int64_t strip = device.float_lanes >= 16 ? 12 : 6;
  const std::int64_t vector_bytes = device.float_lanes >= 16 ? 64 : 32;
  const std::int64_t panel = 2 * vector_bytes / static_cast<std::int64_t>(element_bytes(plan.precision));
  constexpr std::int64_t tile_rows = 48;
  constexpr std::int64_t tile_columns = 256;
  GemmDesign design =
      design_from("gemm_cpu", kernels::gemm_cpu, plan,
                  fmt::format(" -D LANES={} -D STRIP={} -D TILE_ROWS={} -D TILE_COLUMNS={} -D PACK_ROWS={}",
                              panel / 2, strip, tile_rows, tile_columns, rows_a_packing_item));
  design.tile_rows = tile_rows;
  design.tile_columns = tile_columns;
  design.panel_width = panel;
  return design;
}

bool fits(const GemmDesign& design, const DeviceInfo& device) {
  const auto& sides = device.largest_group_sides;
  return design.group_side * design.group_side <= device.largest_group && sides.size() >= 2 &&
         design.group_side <= std::min(sides[0], sides[1]) &&
         design.local_memory_bytes <= device.local_memory_bytes;
}

}  // namespace

std::vector<GemmDesign> gemm_designs(Kernel kernel, const Plan& plan, const DeviceInfo& device) {
  if (kernel == Kernel::tuned && device.type == DeviceType::cpu) return {tuned_for_cpu(plan, device)};
  std::vector<GemmDesign> designs;
  for (const std::int64_t side : {16, 8, 4, 1}) {
    if (kernel == Kernel::naive) {
      designs.push_back(naive(plan, side));
    } else if (kernel == Kernel::tiled) {
      designs.push_back(tiled(plan, side));
    } else if (side < 16 || plan.batch == 1 || std::max(plan.shape.m, plan.shape.n) > 64) {
      // Deeper slices need fewer barriers, but in double precision too many registers.
      if (side == 16 && plan.precision == Precision::f32) designs.push_back(tuned_for_gpu(plan, side, 16));
      designs.push_back(tuned_for_gpu(plan, side, 8));
    }
  }
  std::erase_if(designs,
                [&](const GemmDesign& design) { return design.group_side > 1 && !fits(design, device); });
  return designs;
}

double packed_bytes(const GemmDesign& design, const Slab& slab, Precision precision) {
  if (design.panel_width == 0) return 0;
  const std::int64_t columns = pieces(slab.shape.n, design.panel_width) * design.panel_width;
  return static_cast<double>(columns * slab.shape.k) *
         static_cast<double>(slab.count * element_bytes(precision));
}

bool is_small_batch(const Plan& plan) {
  return plan.batch > 1 && plan.shape.n <= 32;
}

}  // namespace cltare
