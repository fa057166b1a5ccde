// The time that a program's threads spend outside OpenCL, by the sites on either side.
#pragma once

#include "core/analysis/sites/sample_totals.h"
#include "core/analysis/sweep/sweep.h"

namespace cltare {

/// All the gaps from a call at one site to the thread's next call with a site, without the calls between.
struct OwnCode {
  SiteId from{};  ///< None for the start of the program.
  SiteId to{};    ///< None for its end.
  std::int64_t count = 0;
  Nanos time = 0;
  // Parts of that time.
  Nanos asleep = 0;                  ///< The thread was off the processor.
  Nanos unmeasured = 0;              ///< It is not known whether it ran.
  Nanos tracing = 0;                 ///< The layer compared data or took a new stack.
  Nanos device_idle = 0;             ///< No command that has timestamps was running.
  std::vector<SampleTotal> samples;  ///< What the time went to, without the layer's part.

  [[nodiscard]] Nanos running() const { return time - asleep - unmeasured; }
  [[nodiscard]] StateTimes states() const;
  void add(const OwnCode& more);
};

/// As far as they lie within `range`, which lies within the program's life. The longest comes first.
std::vector<OwnCode> total_own_code(const Recording& recording, const Graph& graph,
                                    const Activities& activities, const SiteTable& sites, Interval range);

}  // namespace cltare
