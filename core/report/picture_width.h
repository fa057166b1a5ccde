#pragma once

namespace cltare::picture_width {

// Of an exported PNG, in pixels.
constexpr int least = 200;
constexpr int usual = 2200;
constexpr int most = 8000;

}  // namespace cltare::picture_width
