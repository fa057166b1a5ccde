#pragma once

#include "core/analysis/analysis.h"

namespace cltare {

/// Fills in a traced program's calls, devices and total window. `analysis` has its steps.
void analyse_program(const Trace& trace, Analysis& analysis);

}  // namespace cltare
