#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <span>

#include "core/model/plan.h"

namespace cltare {

/// Some rows of A, all of B, and the same rows of C.
struct Operands {
  std::span<const std::byte> a;
  std::span<const std::byte> b;
  std::span<std::byte> c;
};

/// Every byte of this value makes a NaN in both precisions.
constexpr std::byte poison_byte{0xFF};

void poison(std::span<std::byte> bytes);

/// The host's copy of a multiply, with A and B drawn evenly from [-1, 1).
class Matrices {
 public:
  /// Throws Failure if the memory can't be had.
  Matrices(const Shape& shape, Precision precision, std::uint64_t seed);

  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] Precision precision() const { return precision_; }
  [[nodiscard]] Operands rows(std::int64_t first, std::int64_t count) const;
  [[nodiscard]] Operands all() const { return rows(0, shape_.m); }

 private:
  struct Free {
    void operator()(std::byte* memory) const { std::free(memory); }
  };
  using Memory = std::unique_ptr<std::byte, Free>;

  [[nodiscard]] std::size_t bytes(std::int64_t rows, std::int64_t columns) const;
  [[nodiscard]] Memory allocate(std::int64_t rows, std::int64_t columns) const;

  Shape shape_;
  Precision precision_;
  Memory a_;
  Memory b_;
  Memory c_;
};

}  // namespace cltare
