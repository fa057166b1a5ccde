#include <fmt/core.h>

#include <algorithm>

#include "core/analysis/findings/rules.h"
#include "core/model/text.h"

namespace cltare::rules {

void shared_cores(const SteadyRun& run, Findings& findings) {
  if (!overbooks_cores(run.plan)) return;
  std::vector<std::string> names;
  std::vector<Nanos> busy_times;
  std::uint32_t cores = 0;
  for (DeviceIndex index = 0; index < run.plan.shares.size(); ++index) {
    const Share& share = run.plan.shares[index];
    if (!share.uses_cores()) continue;
    names.push_back(label(share.device));
    busy_times.push_back(run.busy_time(index));
    cores = std::max(cores, share.device.compute_units);
  }

  // They begin together, so at least two are at work until the second-longest ends.
  std::ranges::sort(busy_times, std::greater{});
  const Nanos together = busy_times[1];
  findings.push_back(
      {"shared-cores", Finding::Kind::steady, run.over_all_iterations(together),
       fmt::format("{} are the same processor, and compete for its {} during {} ({}) of each iteration.",
                   join(names, " and "), format_count(cores, "core"), format_duration(together),
                   format_percent(fraction(together, run.steady.spread.median))),
       "Run each alone to compare them fairly, since a split over one processor adds no cores.",
       run.steady.window.span});
}

}  // namespace cltare::rules
