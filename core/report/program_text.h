// The sections of the text report that tell of a traced program's lines. Each is empty if it has no rows.
#pragma once

#include "core/analysis/analysis.h"

namespace cltare {

/// The lines that took longest, and the loops.
std::string code_section(const AnalysedRun& run);

/// Only the `most` lines that took longest.
std::string top_lines_section(const AnalysedRun& run, std::size_t most);

/// The kernels' variants, the transfers and the builds.
std::string tables_section(const AnalysedRun& run);

}  // namespace cltare
