// A capture's file holds its memories in pieces. Each takes two frames, so that a reader can skip the second.
#pragma once

#include <cstdint>
#include <string>

namespace cltare {

/// The size of every piece but a memory's last.
constexpr std::size_t piece_bytes = std::size_t{1} << 20;

struct CapturePiece {
  /// The last of the file's pieces hold the encoded Capture.
  static constexpr std::uint32_t description = UINT32_MAX;

  std::uint32_t memory = 0;
  bool is_after = false;
  std::uint64_t bytes = 0;
  std::uint64_t digest = 0;
  std::uint64_t stored_bytes = 0;  ///< Of the next frame. One that the launch left as it was has none.
};

struct CompressedBytes {
  std::string bytes;
};

}  // namespace cltare
