#pragma once

#include "core/model/plan.h"
#include "core/workload/kernel_building.h"

namespace cltare {

/// Multiplies of one shape, whose matrices lie one after the other.
struct GemmBatch {
  Shape shape;
  std::int64_t count = 1;

  [[nodiscard]] std::int64_t rows() const { return shape.m * count; }
  [[nodiscard]] std::int64_t tiles(const Tiling& tiling) const {
    return ceil_div(shape.m, tiling.tile_rows) * ceil_div(shape.n, tiling.tile_columns) * count;
  }
};

/// Whether a large matrix meets one with too few rows or columns to fill the usual tiles.
inline bool is_thin(const Shape& shape) {
  const auto [m, n, k] = shape;
  const std::int64_t longest = std::max({m, n, k});
  return longest > 256 && (std::min(m, n) < std::min<std::int64_t>(256, longest / 8) || k < 32);
}

/// A device's part: some rows of the only multiply, or some whole multiplies of a batch.
inline GemmBatch gemm_batch_of(const Plan& plan, std::int64_t rows) {
  return plan.batch > 1 ? GemmBatch{plan.shape, rows / plan.shape.m}
                        : GemmBatch{{rows, plan.shape.n, plan.shape.k}};
}

}  // namespace cltare
