// Which function each stretch of own code is in.
//
// A long pause between two calls can go through several functions, one after the other, and each of those
// calls others in turn. So its samples are cut into the runs that name most of their time rightly, with a
// price for each cut. For each sample it keeps the best cutting that ends in a run of that sample's function.
// That is either the last such one carried on, or the best of all with a cut. It costs O(n log n).
//
// A short pause has too few samples of its own, and gets the function that all those after its site are
// usually in.
#pragma once

#include "core/analysis/sites/own_code.h"

namespace cltare {

struct StretchName {
  SiteId site{};  ///< The function's hottest line. None if no function is known.
  float share = 0;
  bool is_usual = false;  ///< The share is that in all such stretches, and not in this one.
  bool is_helpers = false;
};

struct NamedStretch {
  Interval span;
  StretchName name;
};

/// They cover the pause, in order. None unless it has enough samples.
std::vector<NamedStretch> cut_by_function(const SiteTable& sites, Interval pause,
                                          std::span<const SampledTime> times);

struct StretchNames {
  std::map<std::pair<Nanos, std::uint32_t>, StretchName> of_long;  ///< By their ends and their sources.
  std::map<SiteId, StretchName> after_site;
};

/// For each site, the function that has most of the own code after it, if one does.
std::map<SiteId, StretchName> usual_functions(const SiteTable& sites, const std::vector<OwnCode>& gaps);

}  // namespace cltare
