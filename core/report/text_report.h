// Reports for a terminal. Names from drivers and files are made printable.
#pragma once

#include <string>

#include "core/analysis/analysis.h"
#include "core/report/totals_table.h"

namespace cltare {

/// A traced program's has the tables of calls and kernels, and a job's has them only with an `order`.
std::string run_text(const Recording& recording, const Analysis& analysis,
                     std::optional<TotalsColumn> order = {});

/// For a bug report: a text report in a fence that nothing in it can close, below a heading.
std::string as_markdown(const std::string& report);

}  // namespace cltare
