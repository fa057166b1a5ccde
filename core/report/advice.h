// What to change, as people see it: one entry for all the findings that count the same time.
#pragma once

#include "core/analysis/split_curve.h"

namespace cltare {

/// The settings with which a job follows a piece of advice. The others stay as they are.
struct JobChange {
  std::optional<double> split;  ///< The first device's percentage.
  std::optional<Transfer> transfer;
  std::optional<std::uint32_t> cores;

  bool operator==(const JobChange&) const = default;
};

/// All its text is printable.
struct Advice {
  Finding finding;
  std::string action;                 ///< "Copy from pinned memory".
  std::string cause;                  ///< A few plain words.
  std::string cost;                   ///< "3.10 ms each", "1.11 s once", or empty if it has none.
  std::vector<std::string> evidence;  ///< Its own, and then that of the findings within it.
  std::string remedy;                 ///< How to do it in a program.
  std::optional<JobChange> change;
};

/// Failures first, then what costs time in each iteration, then what costs it once. Advice that only
/// estimates a better split gives way to what `curve` has measured.
std::vector<Advice> advice_for(const AnalysedRun& run, const SplitCurve& curve);

}  // namespace cltare
