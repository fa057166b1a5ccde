#include "core/workload/gemm/verifier.h"

#include <cmath>
#include <limits>
#include <random>

namespace cltare {
namespace {

// Naive summation, the least accurate honest method, has a standard deviation of about 0.3 in the
// tolerance's units. The rest of the margin is for its heavy tail where a row has few elements.
constexpr double margin = 8;

template <class Real>
constexpr double unit_roundoff = std::numeric_limits<Real>::epsilon() / 2;

template <class Real>
std::span<const Real> row_of(std::span<const std::byte> matrix, std::int64_t row, std::int64_t columns) {
  return {reinterpret_cast<const Real*>(matrix.data()) + row * columns, static_cast<std::size_t>(columns)};
}

template <class Pair, class Real>
Pair dot(std::span<const Real> row, const std::vector<Pair>& weights) {
  Pair sum;
  for (std::size_t index = 0; index < row.size(); ++index) {
    sum.first += row[index] * weights[index].first;
    sum.second += row[index] * weights[index].second;
  }
  return sum;
}

double square(double value) {
  return value * value;
}

}  // namespace

Verifier::Verifier(const GemmBatch& batch, Precision precision, const Operands& all, std::uint64_t seed)
    : shape_(batch.shape),
      precision_(precision),
      all_(all),
      expected_(batch.rows()),
      tolerances_(batch.rows()) {
  // No weight is near zero, so every element counts.
  std::mt19937_64 random(seed);
  std::uniform_real_distribution<double> size(0.5, 1.0);
  const auto weight = [&] { return random() % 2 == 0 ? size(random) : -size(random); };
  weights_.resize(shape_.n);
  for (Pair& pair : weights_) pair = {weight(), weight()};
  for (std::int64_t matrix = 0; matrix < batch.count; ++matrix) {
    if (precision == Precision::f64) {
      project_inputs<double>(matrix);
    } else {
      project_inputs<float>(matrix);
    }
  }
}

template <class Real>
void Verifier::project_inputs(std::int64_t matrix) {
  const auto [m, n, k] = shape_;
  std::vector<Pair> projected_b(k);
  std::vector<double> b_squares(k);
  for (std::int64_t depth = 0; depth < k; ++depth) {
    const auto row = row_of<Real>(all_.b, matrix * k + depth, n);
    projected_b[depth] = dot(row, weights_);
    double sum = 0;
    for (const Real value : row) sum += square(value);
    b_squares[depth] = sum;
  }

  // The second term is the verifier's own rounding, which matters when the job is in double too.
  const double relative_error =
      unit_roundoff<Real> * std::sqrt(k) + unit_roundoff<double> * (std::sqrt(k) + 2 * std::sqrt(n));
  for (std::int64_t index = matrix * m; index < (matrix + 1) * m; ++index) {
    const auto row = row_of<Real>(all_.a, index, k);
    expected_[index] = dot(row, projected_b);
    double c_squares = 0;  // What the squares of this row of C are expected to add up to.
    for (std::int64_t depth = 0; depth < k; ++depth) c_squares += square(row[depth]) * b_squares[depth];
    tolerances_[index] = margin * relative_error * std::sqrt(c_squares);
  }
}

template <class Real>
WrongElement Verifier::worst_element(std::int64_t row) const {
  const auto [m, n, k] = shape_;
  std::vector<double> exact(n);
  for (std::int64_t depth = 0; depth < k; ++depth) {
    const double factor = row_of<Real>(all_.a, row, k)[depth];
    const auto b = row_of<Real>(all_.b, row / m * k + depth, n);
    for (std::int64_t column = 0; column < n; ++column) exact[column] += factor * b[column];
  }
  const auto found = row_of<Real>(all_.c, row, n);
  const auto error = [&](std::int64_t column) {
    return std::isnan(found[column]) ? HUGE_VAL : std::abs(found[column] - exact[column]);
  };
  std::int64_t worst = 0;
  for (std::int64_t column = 1; column < n; ++column) {
    if (error(column) > error(worst)) worst = column;
  }
  return {row, worst, found[worst], exact[worst]};
}

template <class Real>
std::optional<WrongElement> Verifier::check_as(std::int64_t first, std::int64_t rows) const {
  std::optional<WrongElement> wrong;
  for (std::int64_t row = first; row < first + rows; ++row) {
    const Pair found = dot(row_of<Real>(all_.c, row, shape_.n), weights_);
    // Written so that NaN fails.
    const bool is_right = std::abs(found.first - expected_[row].first) <= tolerances_[row] &&
                          std::abs(found.second - expected_[row].second) <= tolerances_[row];
    if (is_right) continue;
    if (!wrong) wrong = worst_element<Real>(row);
    ++wrong->wrong_rows;
  }
  return wrong;
}

std::optional<WrongElement> Verifier::check(std::int64_t first, std::int64_t rows) const {
  return precision_ == Precision::f64 ? check_as<double>(first, rows) : check_as<float>(first, rows);
}

}  // namespace cltare
