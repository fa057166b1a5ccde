#include "core/workload/gemm/cpu_defaults.h"

#include <algorithm>

#include "core/workload/gemm/tilings.h"

namespace cltare {
namespace {

/// A thin tile's rows. With more, packing B beforehand pays.
constexpr std::int64_t thin_rows = 96;

std::int64_t kibibyte_of(Precision precision) {
  return 1024 / static_cast<std::int64_t>(element_bytes(precision));
}

/// The sums must fit the vector registers: 16 with AVX2, and 32 with AVX-512.
std::int64_t widest_panel(Precision precision, const DeviceInfo& device) {
  return (has_wide_vectors(device) ? 4 : 2) * vector_lanes(precision, device);
}

/// For few columns, so that A streams past. Narrow panels are slower, but they pad less.
Tiling tall_tiling(const Plan& job, const DeviceInfo& device) {
  const std::int64_t lanes = vector_lanes(job.precision, device);
  const std::int64_t widest = widest_panel(job.precision, device);
  const std::int64_t kibibyte = kibibyte_of(job.precision);
  const std::int64_t n = job.shape.n;
  const auto time = [&](std::int64_t width) { return ceil_div(n, width) * (2 * width + lanes); };
  std::int64_t width = widest;
  for (std::int64_t narrower = widest - lanes; narrower > 0; narrower -= lanes) {
    if (time(narrower) < time(width)) width = narrower;
  }
  const std::int64_t rows = width == widest ? 6 : 8;
  if (n <= width) return {thin_rows, width, 4 * kibibyte, rows, width, false, TileDesign::thin};
  return {thin_rows, ceil_div(kibibyte, width) * width, kibibyte, rows, width, false, TileDesign::thin};
}

/// For few rows, so that B streams past, in long runs of a few rows at a time.
Tiling flat_tiling(Precision precision, const DeviceInfo& device) {
  return {thin_rows,       4 * kibibyte_of(precision), 16, 6, widest_panel(precision, device), false,
          TileDesign::thin};
}

}  // namespace

CpuSize cpu_size(const Plan& job, const DeviceInfo& device) {
  const std::int64_t columns = widest_panel(job.precision, device);
  const std::int64_t kibibyte = kibibyte_of(job.precision);
  const Tiling large = has_wide_vectors(device) ? Tiling{264, kibibyte, kibibyte, 6, columns}
                                                : Tiling{144, 2 * kibibyte, kibibyte, 6, columns};
  // Large tiles are faster, but cores drift apart by about a tile.
  const auto time = [&](const CpuSize& size) {
    const double elements = static_cast<double>(job.rows()) * static_cast<double>(job.shape.n);
    return (elements / std::max(usable_units(device, job.cores), 1U) +
            static_cast<double>(size.tiling.tile_rows * size.tiling.tile_columns)) /
           size.speed;
  };
  return std::ranges::min(
      {CpuSize{"small", {48, kibibyte, kibibyte, 6, columns}, 0.93},
       CpuSize{"medium", {132, kibibyte, kibibyte, 6, columns}, 0.97}, CpuSize{"large", large, 1}},
      {}, time);
}

Tiling cpu_tiling(const Plan& job, std::int64_t rows, const DeviceInfo& device) {
  const Shape shape = gemm_batch_of(job, rows).shape;
  if (is_thin(shape)) {
    if (shape.n <= kibibyte_of(job.precision)) return tall_tiling(job, device);
    if (shape.m <= thin_rows || shape.k < 32) return flat_tiling(job.precision, device);
  }
  return cpu_size(job, device).tiling;
}

Schedule cpu_schedule(const Tiling& tiling, const GemmBatch& batch, std::int64_t cores) {
  const auto [m, n, k] = batch.shape;
  const std::int64_t tiles = batch.tiles(tiling);
  // A part must repay writing its sums out, and all of them the launch that adds them up.
  const std::int64_t least_depth = tiles < cores ? 512 : 2048;
  constexpr std::int64_t least_products = 4'000'000;
  const std::int64_t area =
      std::clamp(m, tiling.rows, tiling.tile_rows) * std::clamp(n, tiling.columns, tiling.tile_columns);
  const bool has_enough_tiles = cores <= 1 || tiles >= 4 * cores;
  const std::int64_t parts = std::min({8 * cores / tiles, k / least_depth, area * k / least_products});
  return split_along_k(tiles, has_enough_tiles ? 0 : tiles, k, parts, 16);
}

}  // namespace cltare
