#include <fmt/core.h>

#include "core/analysis/findings/bottleneck.h"
#include "core/model/text.h"

namespace cltare::rules {

void launch_bound(const Bottleneck& slowest, Findings& findings) {
  const Nanos fixed = slowest.launching + (slowest.moves_much() ? 0 : slowest.transfers);
  if (fixed <= slowest.compute || 3 * fixed <= slowest.wall) return;
  const std::string transfers = ", with transfers of only " + format_bytes(slowest.bytes_at_once) + ",";
  findings.push_back(
      {"launch-bound", Finding::Kind::steady, slowest.cost_of(fixed),
       fmt::format("Handing commands to {} and hearing back{} takes {}, while computing takes {}.",
                   label(slowest.device), slowest.moves_much() || slowest.bytes == 0 ? "" : transfers,
                   slowest.describe_share(fixed), format_duration(slowest.compute)),
       "Give each launch more work and wait once for many launches, or do work this small on the host.",
       slowest.place});
}

}  // namespace cltare::rules
