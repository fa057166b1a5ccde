#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/model/trace.h"

namespace cltare {

struct Analysis;

/// Why time was lost, and what to change. docs/findings.md gives each rule.
struct Finding {
  /// What undermines the other figures comes before any cost.
  enum class Kind : std::uint8_t { failure, untrusted_timer, first_run, steady };

  std::string_view id;
  Kind kind = Kind::steady;
  Nanos cost = 0;       ///< Over the whole recorded run, so that one-off and repeated costs compare.
  std::string message;  ///< The evidence, in numbers. Printable, as is the advice.
  std::string advice;
  Interval place;  ///< Where the timeline shows it.
};

/// In the order in which to show them. `analysis` has all but its findings.
std::vector<Finding> find_findings(const Trace& trace, const Analysis& analysis);

}  // namespace cltare
