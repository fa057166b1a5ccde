#pragma once

#include "core/analysis/analysis.h"

namespace cltare {

/// Whether the failed call only asked if something is there, as programs do on purpose.
bool is_harmless_query(const Trace& trace, const Call& call);

/// The first that is no harmless query, or else the very first. Null if none failed.
const Call* first_failure(const Trace& trace, const ProgramAnalysis& program);

}  // namespace cltare
