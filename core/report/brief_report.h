// The report that a terminal gets by default, which fits one screen.
#pragma once

#include "core/report/shown_run.h"
#include "core/report/table.h"

namespace cltare {

/// The figures, the few changes that matter, the top lines and kernels, and what limits those. `more` is the
/// command that prints the full report. It has at most `most_lines`, unless its first figures alone need
/// more.
std::string brief_text(const ShownRun& run, const std::string& more,
                       std::size_t most_lines = lines_of_a_screen);

}  // namespace cltare
