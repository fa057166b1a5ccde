#pragma once

namespace cltare {

/// While one lives, the user's other cltare processes on this machine can see that this one is measuring.
class Measuring {
 public:
  Measuring();
  ~Measuring();
  Measuring(const Measuring&) = delete;
  Measuring& operator=(const Measuring&) = delete;

  /// False also where that can't be told.
  [[nodiscard]] static bool is_another_process();
};

}  // namespace cltare
