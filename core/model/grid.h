#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

namespace cltare {

/// A launch's work sizes. Up to three sides, each 0 if absent.
struct Grid {
  using Sides = std::array<std::size_t, 3>;

  Sides global{};
  Sides local{};

  [[nodiscard]] std::ptrdiff_t dimensions() const { return std::ranges::find(global, 0) - global.begin(); }
  auto operator<=>(const Grid&) const = default;
};

}  // namespace cltare
