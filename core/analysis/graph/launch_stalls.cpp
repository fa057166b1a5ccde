#include "core/analysis/graph/launch_stalls.h"

#include <map>
#include <set>

#include "core/model/large_vector.h"
#include "core/model/statistics.h"

namespace cltare {
namespace {

constexpr Nanos times_longer_than_usual = 5;

/// The launches of one kernel.
struct Launches {
  std::set<WorkSizeId> work_sizes;
  /// Positions among the device's commands, and whether it is the first with its work size. The others are
  /// the first to use a large buffer.
  std::vector<std::pair<std::size_t, bool>> suspects;
  std::vector<Nanos> later_calls;
  std::vector<Nanos> later_waits;
  std::map<WorkSizeId, std::vector<Nanos>> later_runs;
};

/// Without the kernel itself, which some drivers run inside the call.
Nanos call_time(const PlacedCommand& launch) {
  return launch.enqueue.length() - overlap(launch.enqueue, launch.running()).length();
}

bool stands_out(Nanos time, Nanos usual) {
  return time >= shortest_compile && time > times_longer_than_usual * usual;
}

/// Without a true START, a compile and its kernel look like one. So the kernel is taken to last as long as
/// later.
void split_off_compile(PlacedCommand& first, const std::vector<Nanos>& later_runs) {
  const Nanos usual = spread_of(later_runs).median;
  if (later_runs.empty() || first.running().length() - usual < std::max(shortest_compile, usual)) return;
  first.at.start = first.at.end - usual;
  first.stalled_in_queue = true;
}

/// None unless the launch's new buffers can explain its stall. A CPU's are touched inside the kernel.
std::optional<Category> memory_cause(const DeviceInfo& info, const PlacedCommand& launch) {
  constexpr Nanos slowest_mebibyte = millisecond;
  const Command& record = *launch.record;
  const int mebibytes = record.new_data_mib + record.new_memory_mib;
  if (info.type == DeviceType::cpu || launch.stall().length() > mebibytes * slowest_mebibyte)
    return std::nullopt;
  return record.new_data_mib > 0 && !info.shares_host_memory ? Category::upload : Category::allocate;
}

}  // namespace

void infer_launch_stalls(const DeviceInfo& info, DeviceTiming& device) {
  const auto lacks_start = [&](const PlacedCommand& launch) {
    return device.timer == Timer::host || launch.is_start_inferred;
  };
  std::map<std::pair<NameId, std::uint32_t>, Launches> kernels;
  for (std::size_t index = 0; index < device.commands.size(); ++index) {
    const PlacedCommand command = device.commands[index];
    const Command& record = *command.record;
    if (record.kind != CommandKind::kernel) continue;
    Launches& launches = kernels[{record.name, record.build}];
    const bool is_first = launches.work_sizes.insert(record.work_size).second;
    if (is_first || record.new_data_mib + record.new_memory_mib > 0) {
      launches.suspects.emplace_back(index, is_first);
      continue;
    }
    push(launches.later_calls, call_time(command));
    push(launches.later_waits, command.held_up().length());
    if (lacks_start(command)) launches.later_runs[record.work_size].push_back(command.running().length());
  }
  for (auto& [name, launches] : kernels) {
    const Nanos usual_call = spread_of(std::move(launches.later_calls)).median;
    const Nanos usual_wait = spread_of(std::move(launches.later_waits)).median;
    for (const auto& [index, is_first] : launches.suspects) {
      PlacedCommand launch = device.commands[index];
      launch.stalled_in_call = stands_out(call_time(launch), usual_call);
      launch.stalled_in_queue = stands_out(launch.held_up().length(), usual_wait);
      if (is_first && lacks_start(launch))
        split_off_compile(launch, launches.later_runs[launch.record->work_size]);
      const auto cause = memory_cause(info, launch);
      launch.stall_cause = cause.value_or(Category::compile);
      if (launch.has_stalled() && (is_first || cause)) device.commands.set(index, launch);
    }
  }
}

}  // namespace cltare
