// Checks all of C = A·B in O(n²): for a random vector x, C·x must equal A·(B·x), worked out in double.
//
// The tolerance is statistical. Rounding errors add up like a random walk, so a row's residual is about
// u·√K times the row's length, for unit roundoff u. The worst-case bound has K·|A||B| there, which at
// K = 1024 is more than a whole element.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/workload/devices.h"
#include "core/workload/gemm/gemm_batch.h"

namespace cltare {

struct WrongElement {
  std::int64_t row = 0;  ///< Of the stacked matrices.
  std::int64_t column = 0;
  double found = 0;
  double expected = 0;
  std::int64_t wrong_rows = 0;
};

class Verifier {
 public:
  /// Does the work on A and B, once. The arrays must outlive it.
  Verifier(const GemmBatch& batch, Precision precision, const Operands& all, std::uint64_t seed);

  /// None if these rows of C are right. Otherwise the worst element of the first wrong row.
  [[nodiscard]] std::optional<WrongElement> check(std::int64_t first, std::int64_t rows) const;

 private:
  /// One value for each of two independent projections.
  struct Pair {
    double first = 0;
    double second = 0;
  };

  template <class Real>
  void project_inputs(std::int64_t matrix);
  template <class Real>
  [[nodiscard]] std::optional<WrongElement> check_as(std::int64_t first, std::int64_t rows) const;
  template <class Real>
  [[nodiscard]] WrongElement worst_element(std::int64_t row) const;

  Shape shape_;
  Precision precision_;
  Operands all_;
  std::vector<Pair> weights_;   ///< x
  std::vector<Pair> expected_;  ///< A·(B·x)
  std::vector<double> tolerances_;
};

}  // namespace cltare
