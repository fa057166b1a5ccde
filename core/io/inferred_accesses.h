// Releases up to 0.2.0 recorded no accesses, and took digests of only a sample of a line's transfers.
#pragma once

#include "core/model/recording.h"

namespace cltare {

/// Gives each command of such a trace what any of its kind may access, and where a sample's digests agree,
/// gives one to each of that line's transfers.
void infer_accesses(Recording& trace);

}  // namespace cltare
