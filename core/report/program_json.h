// The parts of the JSON report that tell of a traced program's lines. Each is null where it is not known.
#pragma once

#include "core/analysis/analysis.h"
#include "core/report/json_parts.h"

namespace cltare {

Json site_json(const SiteTable& sites, SiteId site);
Json variants_json(const Recording& recording, const Total& kernel);
/// The fields that only a traced program has, from `sites` to `notes`.
Json program_json(const AnalysedRun& run);

}  // namespace cltare
