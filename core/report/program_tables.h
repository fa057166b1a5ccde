// A traced program's tables of processes, loops, transfers, builds and kernels' variants, for the report and
// the window.
#pragma once

#include "core/analysis/analysis.h"
#include "core/report/table.h"

namespace cltare {

/// All its text is printable.
struct SiteRows {
  struct Row {
    TableRow cells;
    SiteId site{};
    std::string more;  ///< Lines that belong under it.
  };

  TableRow header;
  std::string_view alignment;  ///< As for `format_table`.
  std::vector<Row> rows;
};

SiteRows loop_rows(const AnalysedRun& run);
/// It has no rows unless there are several.
SiteRows process_rows(const AnalysedRun& run);
SiteRows transfer_rows(const AnalysedRun& run, const Totals& totals);
SiteRows build_rows(const AnalysedRun& run, const Totals& totals);
/// Each build and work size of each kernel.
SiteRows variant_rows(const Recording& recording, const Totals& totals);

}  // namespace cltare
