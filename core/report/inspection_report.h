// The report of an inspection, or of a capture that has had none.
#pragma once

#include "core/model/inspection.h"

namespace cltare {

std::string inspection_text(const Inspection& inspection);
/// `error` may be null.
std::string inspection_json(const Inspection& inspection, const Error* error);

/// The fastest first, and then those that failed.
std::vector<const Experiment*> ranked_experiments(const Inspection& inspection);

}  // namespace cltare
