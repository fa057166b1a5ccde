// The second stage of the analysis: what waits for what, and which data goes where. It is built once, and all
// later stages read it.
#pragma once

#include "core/analysis/graph/data_flow.h"
#include "core/analysis/graph/order.h"

namespace cltare {

struct Graph {
  Timing timing;  ///< Its commands also say when they were ready, and which stalled.
  HostThreads host;
  Order order;
  DataFlow data;
};

/// The result borrows the recording's tables.
Graph make_graph(const Recording& recording);

}  // namespace cltare
