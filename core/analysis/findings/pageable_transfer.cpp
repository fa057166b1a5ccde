#include <fmt/core.h>

#include "core/analysis/findings/rules.h"
#include "core/model/text.h"

namespace cltare::rules {

void pageable_transfer(const SteadyRun& run, Findings& findings) {
  const auto slowest = bottleneck_of(run);
  if (!slowest || run.plan.transfer != Transfer::pageable || !slowest->moves_much()) return;
  if (fraction(slowest->transfers, slowest->wall) < 0.2) return;
  const bool shares_memory = slowest->device.shares_host_memory;
  if (shares_memory && slowest->is_transfer_bound()) return;  // That finding has the same remedy.
  findings.push_back(
      {"pageable-transfer", Finding::Kind::steady, run.over_all_iterations(slowest->transfers),
       slowest->describe_transfers() + (shares_memory
                                            ? ", from one part of the host's memory to another."
                                            : ", from pageable memory that the driver has to stage."),
       std::string(shares_memory ? mapping_advice
                                 : "Copy from pinned memory: choose the pinned transfer here, and map a "
                                   "CL_MEM_ALLOC_HOST_PTR buffer in your own program."),
       run.steady.window.span});
}

}  // namespace cltare::rules
