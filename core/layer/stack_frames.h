// What native and Python stacks have in common.
#pragma once

#include <algorithm>
#include <array>
#include <span>

namespace cltare::layer {

constexpr std::size_t hash_combine(std::size_t hash, std::size_t more) {
  hash = (hash ^ more) * 0x9E3779B97F4A7C15U;
  return hash ^ hash >> 32;
}

/// A frame has a `function`, and a `key` that tells its place from all others.
template <class Frame>
class StackFrames {
 public:
  /// This bounds the work for one call.
  static constexpr std::size_t most_walked = 1024;
  /// They must fit into one record.
  static constexpr std::size_t most_kept = 200;

  std::span<Frame> frames;  ///< Innermost first, at the start of its room.
  bool is_cut = false;      ///< It has further callers, which are not known.

  /// For the most that are walked.
  Frame* room() { return room_.data(); }

  [[nodiscard]] std::size_t hash() const {
    // Two chains, which the processor works on side by side.
    std::size_t even = frames.size();
    std::size_t odd = is_cut ? 1 : 0;
    for (const Frame& frame : frames) {
      even = hash_combine(even, frame.key);
      std::swap(even, odd);
    }
    return hash_combine(hash_combine(0, even), odd);
  }

  /// Keeps each function's two innermost frames, since a recursion can reach one line in millions of ways.
  void fold_recursion() {
    auto kept_end = frames.begin();
    for (const Frame& frame : frames) {
      if (std::ranges::count(frames.begin(), kept_end, frame.function, &Frame::function) == 2) continue;
      if (kept_end - frames.begin() == most_kept) {
        is_cut = true;
        break;
      }
      *kept_end++ = frame;
    }
    frames = {frames.begin(), kept_end};
  }

 private:
  std::array<Frame, most_walked> room_;  ///< Left untouched, so that most of it costs no memory.
};

}  // namespace cltare::layer
