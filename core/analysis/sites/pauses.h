// Why a thread is off the processor between two calls. Only one of the three reasons is a sleep to remove.
#pragma once

#include "core/analysis/graph/graph.h"
#include "core/analysis/sites/site_table.h"

namespace cltare {

/// The times that threads slept or were blocked after their calls at one site.
struct Pauses {
  enum class Kind : std::uint8_t {
    nap,
    paced,  ///< It sleeps until the next beat of a steady period.
    input,  ///< It waits for input, another thread or a free core.
  };

  SiteId from{};
  Kind kind = Kind::nap;
  /// What the system told that it waited for. Otherwise only their lengths tell.
  std::optional<Sample::State> seen;
  bool polls = false;  ///< Some lie between two questions about an event, so the device is what it waits for.
  // Medians.
  Nanos length = 0;
  Nanos period = 0;
  std::vector<const Call*> wakes;  ///< The calls that end them.

  /// Whether something other than the program's own speed decides when each ends.
  [[nodiscard]] bool sets_pace() const {
    return kind == Kind::paced || (kind == Kind::input && seen == Sample::State::input && period > 0);
  }
};

std::vector<Pauses> find_pauses(const Recording& recording, const Graph& graph, const SiteTable& sites);

}  // namespace cltare
