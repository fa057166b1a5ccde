#include "core/workload/gemm/tilings.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace cltare {
namespace {

bool suits_cpu(const Tiling& tiling, std::int64_t lanes, std::int64_t bytes) {
  constexpr std::int64_t most_stack_bytes = 640 << 10;
  const std::int64_t copied = tiling.design == TileDesign::thin ? tiling.depth * tiling.columns
                                                                : tiling.tile_rows * (tiling.depth + lanes);
  return tiling.design != TileDesign::tensor && tiling.columns % lanes == 0 && tiling.depth % lanes == 0 &&
         !tiling.by_columns && tiling.rows * tiling.columns <= 32 * lanes &&
         (copied + tiling.tile_rows * tiling.tile_columns) * bytes <= most_stack_bytes;
}

bool is_power_of_two(std::int64_t count) {
  return std::has_single_bit(static_cast<std::uint64_t>(count));
}

/// Whether a group's items can fetch a slice as gemm_slices.cl does.
bool shares_slices(const Tiling& tiling, std::int64_t lanes, std::int64_t items) {
  const auto is_whole_vectors = [&](std::int64_t side) { return side % lanes == 0; };
  return std::ranges::all_of(std::array{tiling.depth, tiling.rows, tiling.columns}, is_whole_vectors) &&
         is_power_of_two(tiling.depth * tiling.tile_columns) && tiling.depth <= 32 && is_power_of_two(items);
}

/// Whether it is whole warps, whose items can copy a slice as gemm_mma.cl does.
bool fills_warps(const Tiling& tiling, std::int64_t items) {
  return tiling.depth == 8 && tiling.rows % 2 == 0 && tiling.columns % 2 == 0 &&
         tiling.tile_rows % (4 * tiling.rows) == 0 && tiling.tile_columns % (8 * tiling.columns) == 0 &&
         is_power_of_two(tiling.tile_rows) && is_power_of_two(tiling.tile_columns) &&
         items <= 4 * std::min(tiling.tile_rows, tiling.tile_columns);
}

/// Whether gemm_mma is worth building: on NVIDIA's compute capabilities 8.0, 9.0 and 10.0.
bool has_tensor_cores(Precision precision, const DeviceInfo& device) {
  // The other generations' are slower at f64 than their ordinary units.
  return precision == Precision::f64 &&
         std::ranges::count(std::array{80U, 90U, 100U}, device.compute_capability) > 0;
}

bool suits_gpu(const Tiling& tiling, Precision precision, const DeviceInfo& device) {
  const std::int64_t lanes = vector_lanes(precision, device);
  const std::int64_t items = group_items(tiling, device);
  const auto bytes = static_cast<std::int64_t>(element_bytes(precision));
  if (tiling.rows * tiling.columns * bytes > 512) return false;
  const std::int64_t slice = tiling.depth * (tiling.tile_rows + tiling.tile_columns + lanes);
  std::int64_t local_elements = 0;
  switch (tiling.design) {
    case TileDesign::general:
      if (!shares_slices(tiling, lanes, items)) return false;
      local_elements = 2 * slice;
      break;
    case TileDesign::thin:
      if (tiling.depth > 1) local_elements = tiling.depth * (tiling.tile_rows * tiling.tile_columns + 1);
      break;
    case TileDesign::tensor:
      if (!has_tensor_cores(precision, device) || !fills_warps(tiling, items)) return false;
      local_elements = 3 * slice;
  }
  const auto& sides = device.largest_group_sides;
  return std::cmp_less_equal(local_elements * bytes, device.local_memory_bytes) && !sides.empty() &&
         std::cmp_less_equal(items, std::min(device.largest_group, sides[0]));
}

}  // namespace

std::int64_t vector_lanes(Precision precision, const DeviceInfo& device) {
  const std::size_t cpu_bytes = has_wide_vectors(device) ? 64 : 32;
  return static_cast<std::int64_t>((is_cpu(device) ? cpu_bytes : 16) / element_bytes(precision));
}

bool is_aligned(const Shape& shape, Precision precision, const DeviceInfo& device) {
  const std::int64_t lanes = vector_lanes(precision, device);
  return is_cpu(device) || (shape.n % lanes == 0 && shape.k % lanes == 0);
}

std::int64_t group_items(const Tiling& tiling, const DeviceInfo& device) {
  if (is_cpu(device)) return 1;
  return tiling.tile_rows / tiling.rows * (tiling.tile_columns / tiling.columns) *
         (tiling.design == TileDesign::thin ? tiling.depth : 1);
}

bool suits(const Tiling& tiling, Precision precision, const DeviceInfo& device) {
  const auto [least, most] =
      std::minmax({tiling.tile_rows, tiling.tile_columns, tiling.depth, tiling.rows, tiling.columns});
  if (least < 1 || most > 4096 || tiling.tile_rows % tiling.rows != 0 ||
      tiling.tile_columns % tiling.columns != 0)
    return false;
  return is_cpu(device) ? suits_cpu(tiling, vector_lanes(precision, device),
                                    static_cast<std::int64_t>(element_bytes(precision)))
                        : suits_gpu(tiling, precision, device);
}

double distance(const Tiling& a, const Tiling& b) {
  constexpr double to_another_design = 4;
  double sum = a.design == b.design ? 0 : to_another_design;
  for (const auto& [name, side] : tiling_sides) sum += std::abs(std::log2(fraction(a.*side, b.*side)));
  return sum;
}

}  // namespace cltare
