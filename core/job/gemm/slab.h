#pragma once

#include "core/model/plan.h"

namespace cltare {

/// Multiplies of one shape, whose matrices lie one after the other.
struct Slab {
  Shape shape;
  std::int64_t count = 1;

  [[nodiscard]] std::int64_t rows() const { return shape.m * count; }
};

/// A device's part: some rows of the only multiply, or some whole multiplies of a batch.
inline Slab slab_of(const Plan& plan, std::int64_t rows) {
  return plan.batch > 1 ? Slab{plan.shape, rows / plan.shape.m} : Slab{{rows, plan.shape.n, plan.shape.k}};
}

}  // namespace cltare
