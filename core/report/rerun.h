// Did my fix work? A program's run against its run before.
#pragma once

#include "core/analysis/analysis.h"

namespace cltare {

/// All its text is printable.
struct Rerun {
  std::string change;                ///< "824 ms → 504 ms, 39% faster; predicted 359 ms".
  std::vector<std::string> remarks;  ///< Sentences on what differs, and on the findings that went or came.
  bool is_gain = false;              ///< Beyond the noise.
};

/// Whether both are traces of one program, whatever its arguments.
bool is_same_program(const Recording& a, const Recording& b);

/// None if the two can't be compared, as when one has crashed.
std::optional<Rerun> describe_rerun(const AnalysedRun& before, const AnalysedRun& after);

}  // namespace cltare
