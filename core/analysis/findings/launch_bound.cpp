#include <fmt/core.h>

#include "core/analysis/findings/rules.h"
#include "core/model/text.h"

namespace cltare::rules {

void launch_bound(const SteadyRun& run, Findings& findings) {
  const auto slowest = bottleneck_of(run);
  if (!slowest) return;
  const Nanos fixed = slowest->launching + (slowest->moves_much() ? 0 : slowest->transfers);
  if (fixed <= slowest->compute || 3 * fixed <= slowest->wall) return;
  findings.push_back(
      {"launch-bound", Finding::Kind::steady, run.over_all_iterations(fixed),
       fmt::format(
           "Handing commands to {} and hearing back{} takes {} ({}) of each iteration, while computing takes "
           "{}.",
           label(slowest->device),
           slowest->moves_much() || slowest->bytes == 0
               ? ""
               : ", with transfers of only " + format_bytes(slowest->bytes) + ",",
           format_duration(fixed), format_percent(fraction(fixed, slowest->wall)),
           format_duration(slowest->compute)),
       "Give each launch more work and wait once for many launches, or do work this small on the host.",
       run.steady.window.span});
}

}  // namespace cltare::rules
