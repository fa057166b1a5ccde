// Devices that spend more time on transfers or on launches than on computing.
#include "core/analysis/findings/rules.h"

namespace cltare::rules {
namespace {

using enum Category;

/// Below this, a transfer's time is the command's fixed cost, not that of its bytes.
constexpr double least_large_transfer = 256 * 1024;
/// Overhead bounds a device if it takes longer than compute, and more than this share of the wall time.
constexpr double bounding_share = 1.0 / 3;
constexpr double least_pageable_share = 0.2;
/// Over a whole run, a device with less to do than this has nothing worth a remedy.
constexpr Nanos least_device_time = 5 * millisecond;

struct Traffic {
  double bytes = 0;
  double pageable_bytes = 0;
  double transfers = 0;
  Interval span;  ///< Of all commands, whether they move data or not.
};

Traffic traffic_within(const AnalysedRun& run, DeviceIndex device, Interval range) {
  Traffic traffic;
  for (const PlacedCommand& command : run.analysis.timing.devices[device].commands) {
    if (!range.contains(command.enqueue.begin)) continue;
    traffic.span = hull(traffic.span, {command.enqueue.begin, command.at.end});
    const Command& record = *command.record;
    if (command.has_stalled() && command.stall_cause == upload) {
      traffic.bytes += static_cast<double>(std::uint64_t{record.new_data_mib} << 20);
      ++traffic.transfers;
    }
    const bool is_mapping = record.kind == CommandKind::map || record.kind == CommandKind::unmap;
    const bool moves_data = is_mapping
                                ? !run.recording.devices[device].shares_host_memory
                                : record.kind == CommandKind::write || record.kind == CommandKind::read;
    if (!moves_data || record.bytes == 0) continue;
    traffic.bytes += static_cast<double>(record.bytes);
    if (record.is_pageable && !is_mapping) traffic.pageable_bytes += static_cast<double>(record.bytes);
    ++traffic.transfers;
  }
  return traffic;
}

/// Looks at the steady iteration, or at the whole run if `steady` is null.
void examine(const AnalysedRun& run, DeviceIndex device, const Steady* steady, Findings& findings) {
  const DeviceInfo& info = run.recording.devices[device];
  if (info.type == DeviceType::host || run.analysis.timing.devices[device].timer == Timer::none) return;
  const Budget& budget = steady != nullptr ? steady->budgets.overall : run.analysis.total.devices[device];
  const Nanos transfers = budget[upload] + budget[download];
  const Nanos launching = budget[launch] + budget[sync];
  const Nanos wall =
      steady != nullptr ? budget.wall() : budget[compute] + budget[copy] + transfers + launching;
  if (steady == nullptr && (wall < least_device_time || budget[wait] > wall)) return;

  const Traffic traffic =
      traffic_within(run, device, steady != nullptr ? steady->budgets.span : Interval{0, INT64_MAX});
  const Interval place = steady != nullptr ? steady->budgets.span : traffic.span;
  const evidence::DeviceLoad load{
      .device = device,
      .is_iteration = steady != nullptr,
      .wall = wall,
      .compute = budget[compute],
      .transfers = transfers,
      .hidden_transfers = hidden_copy_time(run.analysis, device, place),
      .bytes = traffic.bytes,
      .bytes_at_once = traffic.bytes / (steady != nullptr ? 1 : std::max(traffic.transfers, 1.0))};
  const auto bounds = [&](Nanos time) {
    return time > load.compute && fraction(time, wall) > bounding_share;
  };
  const auto add = [&](const evidence::Any& seen, Nanos time, std::initializer_list<Category> guilty) {
    findings.push_back({seen, bounded_product(time, steady != nullptr ? std::ssize(steady->walls) : 1), place,
                        Finding::Kind::steady, Blame(run.analysis).add(guilty).sites()});
  };

  const bool moves_much = load.bytes_at_once >= least_large_transfer;
  const bool is_transfer_bound = moves_much && bounds(transfers);
  if (is_transfer_bound) add(evidence::TransferBound{load}, transfers, {upload, download});
  const auto pageable = static_cast<Nanos>(static_cast<double>(transfers) *
                                           (traffic.pageable_bytes / std::max(traffic.bytes, 1.0)));
  // Where the device shares the host's memory, the two findings have the same remedy.
  if (moves_much && fraction(pageable, wall) >= least_pageable_share &&
      !(info.shares_host_memory && is_transfer_bound))
    add(evidence::PageableTransfer{load, pageable}, pageable, {upload, download});
  const Nanos fixed_costs = launching + (moves_much ? 0 : transfers);
  if (!bounds(fixed_costs)) return;
  const evidence::LaunchBound seen{load, fixed_costs, !moves_much && load.bytes > 0};
  moves_much ? add(seen, fixed_costs, {launch, sync})
             : add(seen, fixed_costs, {launch, sync, upload, download});
}

}  // namespace

void bottlenecks(const Whole<AnalysedRun>& run, Findings& findings) {
  // Where devices work side by side, only the overhead of the last to finish costs wall time.
  if (const auto& steady = run.analysis.steady; steady && steady->budgets.last_device != no_device) {
    examine(run, steady->budgets.last_device, &*steady, findings);
  } else if (run.analysis.total.last_device == no_device) {
    for (DeviceIndex device = 0; device < run.recording.devices.size(); ++device)
      examine(run, device, nullptr, findings);
  }
}

}  // namespace cltare::rules
