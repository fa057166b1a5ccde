// Where a program's time went, by line, for the report and the window. All text is printable.
#pragma once

#include "core/analysis/analysis.h"

namespace cltare {

/// The calls from one line, the program's own code between two, or a function or a line of that.
struct CodeRow {
  SiteId site{};  ///< The line to show. None for calls without one.
  std::string place;
  std::string text;        ///< Its source, or else what it does.
  std::int64_t count = 0;  ///< How often it ran, or 0 if that is not known.
  Nanos time = 0;
  Budget budget;                     ///< For calls.
  std::optional<OwnCode> own;        ///< For own code.
  std::optional<StateTimes> states;  ///< For a part of that, from its samples.
  std::string callee;  ///< The function of a library in which that part has most of its time, if any.
  /// For calls, the sites that make them. For own code, those that it follows. For its parts, their own.
  std::vector<SiteId> sites;
  /// The longest first: the callers of a line that is reached in several ways, own code's functions, or a
  /// function's lines.
  std::vector<CodeRow> parts;
};

/// The longest first.
std::vector<CodeRow> code_rows(const AnalysedRun& run, const Totals& totals);

/// "92% compute, 5% launch", or "asleep; device idle for 95% of it".
std::string describe_time(const AnalysedRun& run, const CodeRow& row);

}  // namespace cltare
