#include "core/engine/matrices.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <random>

#include "core/model/error.h"
#include "core/model/text.h"

namespace cltare {
namespace {

/// Uses every bit of the significand, or a kernel that rounds its inputs would go unnoticed.
template <class Real>
void fill_evenly(std::byte* memory, std::int64_t count, std::mt19937_64& random) {
  constexpr int bits = std::numeric_limits<Real>::digits;
  constexpr Real step = Real{1} / static_cast<Real>(std::int64_t{1} << bits);
  std::generate_n(reinterpret_cast<Real*>(memory), count, [&] {
    return static_cast<Real>(static_cast<std::int64_t>(random()) >> (63 - bits)) * step;
  });
}

}  // namespace

void poison(std::span<std::byte> bytes) {
  std::ranges::fill(bytes, poison_byte);
}

Matrices::Matrices(const Shape& shape, Precision precision, std::uint64_t seed)
    : shape_(shape),
      precision_(precision),
      a_(allocate(shape.m, shape.k)),
      b_(allocate(shape.k, shape.n)),
      c_(allocate(shape.m, shape.n)) {
  std::mt19937_64 random(seed);
  const auto fill = precision == Precision::f64 ? fill_evenly<double> : fill_evenly<float>;
  fill(a_.get(), shape.m * shape.k, random);
  fill(b_.get(), shape.k * shape.n, random);
}

Operands Matrices::rows(std::int64_t first, std::int64_t count) const {
  return {{a_.get() + bytes(first, shape_.k), bytes(count, shape_.k)},
          {b_.get(), bytes(shape_.k, shape_.n)},
          {c_.get() + bytes(first, shape_.n), bytes(count, shape_.n)}};
}

std::size_t Matrices::bytes(std::int64_t rows, std::int64_t columns) const {
  return static_cast<std::size_t>(rows * columns) * element_bytes(precision_);
}

Matrices::Memory Matrices::allocate(std::int64_t rows, std::int64_t columns) const {
  constexpr std::size_t page = 4096;
  const std::size_t size = bytes(rows, columns);
  Memory memory(static_cast<std::byte*>(std::aligned_alloc(page, (size + page - 1) / page * page)));
  if (!memory) {
    throw Failure(ErrorCode::out_of_memory,
                  fmt::format("The host has no room for a {}×{} matrix of {}. Use a smaller size.", rows,
                              columns, format_bytes(static_cast<double>(size))));
  }
  return memory;
}

}  // namespace cltare
