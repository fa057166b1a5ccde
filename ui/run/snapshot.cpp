#include "ui/run/snapshot.h"

#include <algorithm>

namespace cltare {

SnapshotPointer make_snapshot(Trace trace) {
  Analysis analysis = analyse(trace);
  std::vector<Lane> lanes = make_lanes(trace.plan(), analysis);
  return std::make_shared<const Snapshot>(Snapshot{std::move(trace), std::move(analysis), std::move(lanes)});
}

bool is_same_job(const Plan& a, const Plan& b) {
  const auto id = [](const Share& share) { return share.device.id; };
  return std::ranges::equal(a.shares, b.shares, {}, id, id) && a.workload == b.workload &&
         a.batch == b.batch && a.shape == b.shape && a.precision == b.precision && a.kernel == b.kernel &&
         a.kernel_file == b.kernel_file && a.transfer == b.transfer && a.cores == b.cores;
}

}  // namespace cltare
