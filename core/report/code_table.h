// Where a program's time went, by line, for the report and the window. All text is printable.
#pragma once

#include "core/analysis/analysis.h"

namespace cltare {

/// The calls from one line, or the program's own code between two.
struct CodeRow {
  SiteId site{};  ///< The line to show. None for calls without one.
  std::string place;
  std::string text;        ///< Its source, or else what it does.
  std::int64_t count = 0;  ///< How often it ran.
  Nanos time = 0;
  Budget budget;               ///< For calls.
  std::optional<OwnCode> own;  ///< For own code.
  /// For calls, the sites that make them. For own code, those that it follows.
  std::vector<SiteId> sites;
  std::vector<CodeRow> callers;  ///< Its parts, if the line is reached in several ways.
};

/// The longest first.
std::vector<CodeRow> code_rows(const AnalysedRun& run, const Totals& totals);

/// "92% compute, 5% launch", or "asleep; device idle for 95% of it".
std::string describe_time(const AnalysedRun& run, const CodeRow& row);

}  // namespace cltare
