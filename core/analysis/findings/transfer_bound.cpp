#include <fmt/core.h>

#include "core/analysis/findings/bottleneck.h"
#include "core/model/text.h"

namespace cltare::rules {

void transfer_bound(const Bottleneck& slowest, Findings& findings) {
  if (!slowest.is_transfer_bound()) return;
  findings.push_back(
      {"transfer-bound", Finding::Kind::steady, slowest.cost_of(slowest.transfers),
       fmt::format("{}, while computing takes {}.", slowest.describe_transfers(),
                   format_duration(slowest.compute)),
       slowest.device.shares_host_memory
           ? std::string(mapping_advice) + slowest.try_here(Transfer::mapped)
           : "Do more work for each byte that you move, or keep data on the device between kernels." +
                 slowest.try_here(Transfer::resident),
       slowest.place});
}

}  // namespace cltare::rules
