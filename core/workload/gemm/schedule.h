#pragma once

#include "core/model/tiling.h"
#include "core/workload/kernel_building.h"

namespace cltare {

/// How a tuned multiply's tiles are shared among work-groups. kernels/gemm_tiles.cl has a picture.
struct Schedule {
  std::int64_t whole_tiles = 0;
  std::int64_t split_tiles = 0;  ///< The last ones, which get a group for each part of K.
  std::int64_t parts = 1;
  std::int64_t part_depth = 0;

  [[nodiscard]] std::int64_t groups() const { return whole_tiles + split_tiles * parts; }
  /// In elements.
  [[nodiscard]] std::int64_t partial_sums(const Tiling& tiling) const {
    return split_tiles * parts * tiling.tile_rows * tiling.tile_columns;
  }
};

/// Cuts the last `split_tiles` into at most `parts`, which begin at multiples of `step`.
inline Schedule split_along_k(std::int64_t tiles, std::int64_t split_tiles, std::int64_t k,
                              std::int64_t parts, std::int64_t step) {
  const std::int64_t depth = ceil_div(k, std::max<std::int64_t>(parts, 1) * step) * step;
  if (depth >= k || split_tiles == 0) return {tiles, 0, 1, k};
  return {tiles - split_tiles, split_tiles, ceil_div(k, depth), depth};
}

}  // namespace cltare
