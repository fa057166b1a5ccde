// The graph's edges of data. Most need no table, since each command lists its accesses. This adds what those
// don't say: which transfers moved the same bytes, which upload sends what a download brought, and which
// found its bytes in the buffer already.
//
// A digest counts only if no unfinished command could still fill that memory. An upload sends a download's
// very bytes if their digests agree, or if no call between them let the host know that it may touch them. It
// costs O(n log n).
#pragma once

#include "core/analysis/graph/order.h"

namespace cltare {

/// Of a transfer, or of a buffer that is made with a copy.
struct Payload {
  std::uint32_t call = 0;
  std::uint32_t download = no_index;  ///< For an upload: the call that last filled its memory.
  std::uint64_t content = 0;          ///< Equal only for the same bytes. 0 if it is not known.
  /// For an upload: since that download. For a download: until it was overwritten.
  bool is_out_of_reach = false;
  bool changes_nothing = false;  ///< The buffer was read just before, and had those bytes.
};

struct DataFlow {
  std::vector<Payload> payloads;  ///< In the calls' order, for those of which anything is known.

  /// Blank if nothing is known.
  [[nodiscard]] Payload payload_of(std::size_t call) const;
  /// Whether the upload sends back exactly what its download brought.
  [[nodiscard]] bool is_round_trip(const Payload& upload) const {
    return upload.download != no_index && upload.content != 0 &&
           upload.content == payload_of(upload.download).content;
  }
};

DataFlow follow_data(const Recording& recording, const CallIndex& calls, const Order& order);

}  // namespace cltare
