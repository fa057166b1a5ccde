#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <utility>

#include "core/model/words.h"

namespace cltare {

/// Which of a device's tuned kernels multiplies.
enum class TileDesign : std::uint8_t { general, thin, tensor };
constexpr auto words_of(TileDesign /*tag*/) {
  return word_list("general", "thin", "tensor");
}

/// The parameters of a tuned multiply.
struct Tiling {
  std::int64_t tile_rows = 0;  ///< What one work-group computes of C.
  std::int64_t tile_columns = 0;
  std::int64_t depth = 0;  ///< How much of k it holds at a time.
  std::int64_t rows = 0;   ///< What one work-item keeps in registers.
  std::int64_t columns = 0;
  bool by_columns = false;  ///< Whether a GPU's multiply-adds step by columns, or by rows.
  TileDesign design = TileDesign::general;

  bool operator==(const Tiling&) const = default;
};

/// With their names in JSON.
constexpr auto tiling_sides = std::to_array<std::pair<const char*, std::int64_t Tiling::*>>({
    {"tile_rows", &Tiling::tile_rows},
    {"tile_columns", &Tiling::tile_columns},
    {"depth", &Tiling::depth},
    {"rows", &Tiling::rows},
    {"columns", &Tiling::columns},
});

/// "128×256×8 tiles, 16×8 in registers".
std::string describe(const Tiling& tiling);

}  // namespace cltare
