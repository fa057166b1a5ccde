#pragma once

#include "core/analysis/safety/rewrite.h"

namespace cltare::safety {

/// The hazards that were met so far.
class Hazards {
 public:
  explicit Hazards(bool knows_memory) : knows_memory_(knows_memory) {}

  void raise(Hazard hazard) { worst_ = std::max(worst_.value_or(hazard), hazard); }
  /// For one that follows from which buffer is which.
  void raise_for_buffer(Hazard hazard) { raise(knows_memory_ ? hazard : Hazard::unrecorded); }
  [[nodiscard]] std::optional<Hazard> worst() const { return worst_; }

 private:
  bool knows_memory_;
  std::optional<Hazard> worst_;
};

}  // namespace cltare::safety
