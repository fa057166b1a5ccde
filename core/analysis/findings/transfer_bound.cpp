#include <fmt/core.h>

#include "core/analysis/findings/rules.h"
#include "core/model/text.h"

namespace cltare::rules {

void transfer_bound(const SteadyRun& run, Findings& findings) {
  const auto slowest = bottleneck_of(run);
  if (!slowest || !slowest->is_transfer_bound()) return;
  findings.push_back({"transfer-bound", Finding::Kind::steady, run.over_all_iterations(slowest->transfers),
                      fmt::format("{}, while computing takes {}.", slowest->describe_transfers(),
                                  format_duration(slowest->compute)),
                      std::string(slowest->device.shares_host_memory
                                      ? mapping_advice
                                      : "Keep data on the device between kernels, as the resident transfer "
                                        "does here, or do more work for each byte that you move."),
                      run.steady.window.span});
}

}  // namespace cltare::rules
