// Racing several ways to do the same work. The fastest of many is partly the luckiest, so only later runs,
// in turns, decide.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "core/model/error.h"
#include "core/model/time.h"

namespace cltare {

struct Contender {
  static constexpr std::size_t least_rounds = 3;

  Nanos time = 0;             ///< Of its kernels, when it was first tried.
  std::vector<Nanos> finals;  ///< The same, in each round among the leaders.
  std::optional<Error> rejection;

  /// The median of the finals, if it was in them.
  [[nodiscard]] Nanos best_estimate() const;
  /// By more than chance would: by 2% in the median, and in at least six rounds of seven.
  [[nodiscard]] bool beats(const Contender& holder) const;
};

/// Gives each of the `leaders` its finals. `measure` gets a position among them, and may give no time.
void run_finals(const std::vector<Contender*>& leaders, const std::function<bool()>& has_time,
                const std::function<std::optional<Nanos>(std::size_t)>& measure);

}  // namespace cltare
