// Reports for a terminal. Names from drivers and files are made printable.
#pragma once

#include <string>

#include "core/report/advice.h"
#include "core/report/shown_run.h"
#include "core/report/totals_table.h"

namespace cltare {

/// The full report. A traced program's has the tables of calls and kernels, and a job's has them only with an
/// `order`.
std::string run_text(const ShownRun& run, std::optional<TotalsColumn> order = {});

// The parts that the brief report shares.

/// What is wrong with the recording, the key figures, and how the run ended.
std::string opening_text(const ShownRun& run);
/// "  Upload it once: saves 1.20 s [repeated-transfer]", and on a second line the place and its source.
std::string advice_heading(const AnalysedRun& run, const Advice& advice);
/// With the command to type next, if there is one.
std::string remedy_text(const Advice& advice);
std::string overall_budget_table(const ShownRun& run);

/// For a bug report: a text report in a fence that nothing in it can close, below a heading.
std::string as_markdown(const std::string& report);

}  // namespace cltare
