// Every step, call and command of a run, for other tools. Times count from the run's beginning.
#pragma once

#include "core/analysis/analysis.h"
#include "core/report/csv.h"

namespace cltare {

void write_events_csv(const AnalysedRun& run, char separator, const TextSink& sink);

/// In the Trace Event format, which Perfetto and Chrome open.
void write_perfetto(const AnalysedRun& run, const TextSink& sink);

}  // namespace cltare
