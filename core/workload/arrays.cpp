#include "core/workload/arrays.h"

#include <algorithm>
#include <limits>
#include <random>

#include "core/model/error.h"
#include "core/model/text.h"

namespace cltare {
namespace {

/// Knuth's 64-bit generator, whose high bits are good. The Mersenne twister would take most of a study's
/// time.
using QuickRandom =
    std::linear_congruential_engine<std::uint64_t, 6364136223846793005U, 1442695040888963407U, 0>;

/// Uses every bit of the significand, or a kernel that rounds its inputs would go unnoticed.
template <class Real>
void fill_evenly(std::span<std::byte> bytes, std::uint64_t seed) {
  constexpr int bits = std::numeric_limits<Real>::digits;
  constexpr Real step = Real{1} / static_cast<Real>(std::int64_t{1} << bits);
  QuickRandom random(seed);
  for (Real& value : elements_of<Real>(bytes)) {
    value = static_cast<Real>(static_cast<std::int64_t>(random()) >> (63 - bits)) * step;
  }
}

}  // namespace

void poison(std::span<std::byte> bytes) {
  std::ranges::fill(bytes, poison_byte);
}

HostMemory::HostMemory(std::size_t bytes) : size_(bytes) {
  constexpr std::size_t page = 4096;
  if (bytes == 0) return;
  memory_.reset(static_cast<std::byte*>(std::aligned_alloc(page, (bytes + page - 1) / page * page)));
  if (!memory_) {
    throw Failure(ErrorCode::out_of_memory, "The host has no room for an array of " +
                                                format_bytes(static_cast<double>(bytes)) +
                                                ". Use a smaller size.");
  }
}

Arrays::Arrays(const Layout& last, Precision precision, std::uint64_t seed)
    : element_bytes_(element_bytes(precision)),
      a_(last.a.end() * element_bytes_),
      b_(last.b.end() * element_bytes_),
      c_(last.c.end() * element_bytes_) {
  std::mt19937_64 seeds(seed);
  const auto fill = precision == Precision::f64 ? fill_evenly<double> : fill_evenly<float>;
  fill(a_.bytes(), seeds());
  fill(b_.bytes(), seeds());
}

Operands Arrays::part(const Layout& layout) const {
  const auto within = [&](const HostMemory& memory, const Range& range) {
    return memory.bytes().subspan(range.first * element_bytes_, range.count * element_bytes_);
  };
  return {within(a_, layout.a), within(b_, layout.b), within(c_, layout.c)};
}

}  // namespace cltare
