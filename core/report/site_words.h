// How lines of the program are named. All text is printable.
#pragma once

#include "core/analysis/analysis.h"

namespace cltare {

/// "solver.py:44", or without debug information "step (solver+0x1a2b)". Empty for no site.
std::string site_name(const SiteTable& sites, SiteId site);

/// The name of its executable or library.
std::string file_of_site(const SiteTable& sites, SiteId site);

/// "solver.py:44, in step".
std::string site_with_function(const SiteTable& sites, SiteId site);

/// The nearest caller that is the user's own, or none.
SiteId own_caller(const SiteTable& sites, SiteId site);

/// "util.h:20, from main.c:31".
std::string site_with_caller(const SiteTable& sites, SiteId site);

/// Its line of source without the indentation, or empty.
std::string site_source(const SiteTable& sites, SiteId site);

/// "64×64", or "the driver's choice".
std::string format_sides(const std::vector<std::uint64_t>& sides);

/// What to say about sites that are missing or have no lines.
std::vector<std::string> notes_on_sites(const AnalysedRun& run);

}  // namespace cltare
