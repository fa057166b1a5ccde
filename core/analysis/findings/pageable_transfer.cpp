#include "core/analysis/findings/bottleneck.h"
#include "core/model/text.h"

namespace cltare::rules {

void pageable_transfer(const Bottleneck& slowest, Findings& findings) {
  if (!slowest.moves_much() || fraction(slowest.pageable, slowest.wall) < 0.2) return;
  const bool shares_memory = slowest.device.shares_host_memory;
  if (shares_memory && slowest.is_transfer_bound()) return;  // That finding has the same remedy.
  findings.push_back(
      {"pageable-transfer", Finding::Kind::steady, slowest.cost_of(slowest.pageable),
       slowest.describe_transfers() +
           (slowest.pageable < slowest.transfers
                ? ", " + format_percent(fraction(slowest.pageable, slowest.transfers)) + " of it"
                : ",") +
           (shares_memory ? " from one part of the host's memory to another."
                          : " from pageable memory that the driver has to stage."),
       shares_memory ? std::string(mapping_advice) + slowest.try_here(Transfer::mapped)
                     : "Copy from pinned memory, which is a mapped CL_MEM_ALLOC_HOST_PTR buffer." +
                           slowest.try_here(Transfer::pinned),
       slowest.place});
}

}  // namespace cltare::rules
