#pragma once

#include "core/model/plan.h"

namespace cltare {

/// Multiplies of one shape, whose matrices lie one after the other.
struct GemmBatch {
  Shape shape;
  std::int64_t count = 1;

  [[nodiscard]] std::int64_t rows() const { return shape.m * count; }
};

/// A device's part: some rows of the only multiply, or some whole multiplies of a batch.
inline GemmBatch gemm_batch_of(const Plan& plan, std::int64_t rows) {
  return plan.batch > 1 ? GemmBatch{plan.shape, rows / plan.shape.m}
                        : GemmBatch{{rows, plan.shape.n, plan.shape.k}};
}

}  // namespace cltare
