#pragma once

#include <cstdlib>
#include <memory>

#include "core/workload/built_in.h"

namespace cltare {

/// Every byte of this value makes a NaN in both precisions.
constexpr std::byte poison_byte{0xFF};

void poison(std::span<std::byte> bytes);

/// Whole pages of ordinary memory, which is what drivers need to use it in place.
class HostMemory {
 public:
  HostMemory() = default;
  /// Throws Failure if it can't be had.
  explicit HostMemory(std::size_t bytes);

  [[nodiscard]] std::span<std::byte> bytes() const { return {memory_.get(), size_}; }

 private:
  struct Free {
    void operator()(std::byte* memory) const { std::free(memory); }
  };

  std::unique_ptr<std::byte, Free> memory_;
  std::size_t size_ = 0;
};

/// The host's copy of a job, with A and B drawn evenly from [-1, 1).
class Arrays {
 public:
  /// `last` is the last part's layout.
  Arrays(const Layout& last, Precision precision, std::uint64_t seed);

  [[nodiscard]] Operands all() const { return {a_.bytes(), b_.bytes(), c_.bytes()}; }
  [[nodiscard]] Operands part(const Layout& layout) const;

 private:
  std::size_t element_bytes_;
  HostMemory a_;
  HostMemory b_;
  HostMemory c_;
};

}  // namespace cltare
