// The edits that several rules' remedies share.
#pragma once

#include "core/analysis/analysis.h"

namespace cltare {

bool is_python(const SiteTable& sites, SiteId site);

/// Drops those calls. In Python, the calls and the short pauses that lead up to each go with it, since they
/// are the binding's.
Edit dropping(const AnalysedRun& run, const std::vector<const Call*>& calls);

/// The program enqueues each step before it waits for the one before, so no wait in `place` holds it up.
Edit running_ahead(Interval place);

/// What buffers that are made again and again cost beyond the calls that make them.
struct BufferReuse {
  Nanos first_touch = 0;  ///< Inferred: what the commands that use them first take longer.
  Nanos releasing = 0;
  Edit edit;  ///< Takes out both.
};
/// `made` are those calls, in order.
BufferReuse reuse_of(const AnalysedRun& run, const std::vector<const Call*>& made);

}  // namespace cltare
