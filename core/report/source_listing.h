// A file's source as far as the recording has it, with what each line costs.
#pragma once

#include "core/analysis/analysis.h"

namespace cltare {

/// The times of a run's samples and calls, each with its innermost site.
using SiteCosts = std::vector<std::pair<SiteId, Nanos>>;
SiteCosts site_costs(const Totals& totals);

struct SourceLine {
  std::string_view text;  ///< It is borrowed from the recording, and is not made printable.
  Nanos cost = 0;         ///< With all that it calls.
};

/// By their numbers.
std::map<std::uint32_t, SourceLine> source_listing(const SiteTable& sites, const SiteCosts& costs,
                                                   std::string_view file);

}  // namespace cltare
