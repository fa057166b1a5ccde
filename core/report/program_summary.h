// The sentences about a traced program. All are printable.
#pragma once

#include "core/analysis/analysis.h"

namespace cltare {

/// For one in which no kernel ran, its first failed call, without a full stop. Otherwise empty.
std::string why_no_kernel_ran(const AnalysedRun& run);

/// Whether the program gives a CPU device so many short commands that its threads switch all the time. Then
/// tracing costs more than its estimate: sampling slows each switch, and no core is free for cltare.
bool tracing_costs_more(const AnalysedRun& run);

enum class Notes : std::uint8_t { all, that_matter };

/// What the figures leave out, and what tracing cost.
std::vector<std::string> program_notes(const AnalysedRun& run, Notes wanted);

}  // namespace cltare
