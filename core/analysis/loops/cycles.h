// Finds the loops in one thread's sequence of steps. A step is one kind of call from one full call stack.
//
// Code outside a loop can't come back, so every cycle in the graph of which step follows which is due to a
// loop. Inner loops run more often than outer ones. So steps are added to the graph from the most frequent
// down, and each time that this closes a strongly connected component, its parts become one. They are single
// steps, and loops that were found before.
//
// Such a component is either an outer loop, or its largest inner loop with something that is done only in
// some turns. The sequence alone can't always tell: ten turns of ten, with a check after each ten, are also
// a hundred turns with a check in every tenth. `is_outer_loop` weighs the signs.
//
// Counts are taken in bands, of which there are O(log n). With v steps and e edges it all costs
// O(n + (v + e) log n).
#pragma once

#include <span>

#include "core/analysis/sites/site_table.h"

namespace cltare {

struct CallStep {
  SiteId site{};
  bool enqueues = false;
};

/// What a step is to a loop.
enum class StepRole : std::uint8_t {
  outside,
  lead,          ///< It comes before the marker in a turn.
  marker,        ///< It comes once in each turn.
  marking_loop,  ///< It belongs to an inner loop that is entered once in each turn, where no step comes once.
  tail,
  occasional,  ///< It belongs to whichever turn is under way.
};

struct Cycle {
  // The positions in the sequence of its first and its last step.
  std::size_t first = 0;
  std::size_t last = 0;
  std::int64_t turns = 0;
  std::int64_t runs = 0;  ///< How often it is entered.
  bool is_inner = false;
  struct Part {
    std::uint32_t first_step;
    std::uint32_t count;
    StepRole role;
  };
  std::vector<Part> parts;
};

struct Cycles {
  std::vector<Cycle> all;  ///< Each has at least three turns, and enqueues something.
  /// The steps of a part are a chain through this, from its first step on.
  std::vector<std::uint32_t> next_step;

  /// One for each step.
  [[nodiscard]] std::vector<StepRole> roles_in(const Cycle& cycle) const;
};

/// `sequence` holds positions in `steps`, which are in the order in which they first occur.
Cycles find_cycles(std::span<const std::uint32_t> sequence, std::span<const CallStep> steps,
                   const SiteTable& sites);

}  // namespace cltare
