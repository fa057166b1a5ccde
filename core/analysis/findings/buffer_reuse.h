// Buffers that are made in place of released ones, and what keeping them would save.
#pragma once

#include "core/analysis/findings/remedies.h"

namespace cltare {

/// The calls that make a buffer while no more are alive than before, so that it takes a released one's place.
Calls replacing_allocations(const ProfiledRun& run);

/// What buffers that are made again and again cost beyond the calls that make them.
struct BufferReuse {
  Nanos first_touch = 0;  ///< Inferred: what the commands that use them first take longer.
  Nanos releasing = 0;
  Edit edit;  ///< Takes out both.
};
/// `made` are those calls, in order.
BufferReuse reuse_of(const ProfiledRun& run, const Calls& made);

}  // namespace cltare
