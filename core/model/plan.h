// A job with every choice made: what the engine runs, and what a file says was run.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/model/device.h"
#include "core/model/time.h"
#include "core/model/words.h"

namespace cltare {

enum class Precision : std::uint8_t { f32, f64 };
constexpr auto words_of(Precision /*tag*/) {
  return word_list("f32", "f64");
}
constexpr std::size_t element_bytes(Precision precision) {
  return precision == Precision::f64 ? sizeof(double) : sizeof(float);
}

enum class Kernel : std::uint8_t { naive, tiled, tuned };
constexpr auto words_of(Kernel /*tag*/) {
  return word_list("naive", "tiled", "tuned");
}

enum class Transfer : std::uint8_t { pageable, pinned };
constexpr auto words_of(Transfer /*tag*/) {
  return word_list("pageable", "pinned");
}

/// A is m×k, B is k×n and C is m×n, all row-major.
struct Shape {
  std::int64_t m = 0;
  std::int64_t n = 0;
  std::int64_t k = 0;

  [[nodiscard]] double flops() const {
    return 2 * static_cast<double>(m) * static_cast<double>(n) * static_cast<double>(k);
  }
  bool operator==(const Shape&) const = default;
};

/// One device's part of a job. The devices take consecutive rows, in the plan's order.
struct Share {
  DeviceInfo device;
  double percent = 0;
  std::int64_t rows = 0;

  bool operator==(const Share&) const = default;
};

struct Plan {
  std::vector<Share> shares;
  Shape shape;
  Precision precision = Precision::f32;
  Kernel kernel = Kernel::tuned;
  Transfer transfer = Transfer::pageable;
  std::uint32_t repeat = 0;  ///< Iterations after the first.
  bool cold = false;
  Nanos timeout = 0;

  [[nodiscard]] Shape shape_of(const Share& share) const { return {share.rows, shape.n, shape.k}; }
  bool operator==(const Plan&) const = default;
};

/// Whole rows for each percentage. They add up to `rows`, and 0% gets none.
std::vector<std::int64_t> share_rows(std::int64_t rows, std::span<const double> percents);

/// Whether at least two of the devices that have rows compute on the machine's own cores.
bool shares_one_processor(const Plan& plan);

/// "1024×1024×1024".
std::string format_shape(const Shape& shape);

/// "1024×1024×1024 multiply, f32, tuned kernel, pageable transfers".
std::string describe_job(const Plan& plan);

}  // namespace cltare
