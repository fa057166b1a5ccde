// What the few lines of source in a recording say about how two calls are nested. Nothing is parsed: it goes
// by indentation and by the first word of a line, which serves C, C++ and Python alike.
#pragma once

#include "core/analysis/sites/site_table.h"

namespace cltare {

enum class Nesting : std::uint8_t { unknown, conditional, outside_loop };

/// How the rarer call at `rare` lies to a loop that makes a call at `frequent`. All of the loop's calls come
/// from `scope`, or from what that calls.
Nesting nesting_in_source(const SiteTable& sites, SiteId rare, SiteId frequent, SiteId scope);

/// Whether two loops that begin with the same line are one loop, in a function that is called from two
/// places. Otherwise each of those places has a loop of its own around its call.
bool is_one_loop_in_source(const SiteTable& sites, SiteId a, SiteId b);

}  // namespace cltare
