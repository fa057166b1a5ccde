// The tuned kernel beside other libraries, taking turns.
#pragma once

#include "tests/bench/bench.h"

namespace cltare::bench {

struct PeerResult {
  std::string name;
  double ratio = 0;  ///< cltare's speed over the peer's, as the median of the rounds.
};

/// Runs the job on its only device, prints a line, and gives each peer's result. A job that
/// takes its first peer less than `least_time` is not raced, and gives none.
std::vector<PeerResult> race(Session& session, const Settings& settings, Plan job, Nanos least_time = 0);

}  // namespace cltare::bench
