// The words for samples, threads and processes. All text is printable.
#pragma once

#include "core/analysis/analysis.h"

namespace cltare {

/// "fill_table", or for Python's "<module>" the "top level of solver.py".
std::string function_label(const SiteTable& sites, SiteId site);

/// "running", "asleep", "waiting for a core".
std::string_view describe_state(Sample::State state);

/// "rank 1", or else "solver (4711)".
std::string process_name(const AnalysedRun& run, std::uint32_t process);
/// "thread 2", or among several processes "rank 1" or "rank 1, thread 2".
std::string thread_name(const AnalysedRun& run, ThreadId thread);

/// What to say about samples that are missing, and about processes that share a device.
std::vector<std::string> notes_on_samples(const AnalysedRun& run);

}  // namespace cltare
