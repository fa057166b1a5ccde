// The processes of a program that make calls, each with a budget of its own.
#pragma once

#include "core/analysis/budgets/budget.h"

namespace cltare {

struct ProcessTotal {
  std::uint32_t id = 0;
  const ProcessInfo* info = nullptr;  ///< Null if it ended before cltare could look.
  Budget budget;                      ///< Of all the time in which it was seen.
  // Beside other processes on a device.
  Nanos waited = 0;  ///< It had handed over commands, and only theirs ran.
  Nanos shared = 0;  ///< Its commands and theirs were under way together.
};

/// In the order of their first calls. `life` is the whole program's.
std::vector<ProcessTotal> total_processes(const Recording& recording, const Graph& graph,
                                          const Activities& activities, Interval life);

}  // namespace cltare
