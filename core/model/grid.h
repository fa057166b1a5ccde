#pragma once

#include <array>
#include <cstddef>

namespace cltare {

/// A launch's work sizes. Up to three sides, each 0 if absent.
struct Grid {
  using Sides = std::array<std::size_t, 3>;

  Sides global{};
  Sides local{};

  auto operator<=>(const Grid&) const = default;
};

}  // namespace cltare
