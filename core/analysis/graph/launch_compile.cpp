#include "core/analysis/graph/launch_compile.h"

#include <map>

#include "core/model/large_vector.h"
#include "core/model/statistics.h"

namespace cltare {
namespace {

// Loading a cached kernel takes a few milliseconds, and so does waiting for a busy core. The quickest
// compiles take 50.
constexpr Nanos shortest_compile = 25 * millisecond;
constexpr Nanos times_longer_than_usual = 5;

/// The launches of one kernel.
struct Launches {
  std::map<WorkSizeId, std::size_t> firsts;  ///< Positions among the device's commands.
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

/// The host's clock sees a compile and its kernel as one, so the kernel is taken to last as long as later.
void split_off_compile(PlacedCommand& first, const std::vector<Nanos>& later_runs) {
  const Nanos usual = spread_of(later_runs).median;
  if (later_runs.empty() || first.running().length() - usual < std::max(shortest_compile, usual)) return;
  first.at.start = first.at.end - usual;
  first.compiled_in_queue = true;
}

}  // namespace

void infer_launch_compiles(DeviceTiming& device) {
  std::map<std::pair<NameId, std::uint32_t>, Launches> kernels;
  for (std::size_t index = 0; index < device.commands.size(); ++index) {
    const PlacedCommand command = device.commands[index];
    if (command.record->kind != CommandKind::kernel) continue;
    Launches& launches = kernels[{command.record->name, command.record->build}];
    if (launches.firsts.try_emplace(command.record->work_size, index).second) continue;
    push(launches.later_calls, call_time(command));
    push(launches.later_waits, command.held_up().length());
    if (device.timer == Timer::host)
      launches.later_runs[command.record->work_size].push_back(command.running().length());
  }
  for (auto& [name, launches] : kernels) {
    const Nanos usual_call = spread_of(std::move(launches.later_calls)).median;
    const Nanos usual_wait = spread_of(std::move(launches.later_waits)).median;
    for (const auto& [work_size, index] : launches.firsts) {
      PlacedCommand first = device.commands[index];
      first.compiled_in_call = stands_out(call_time(first), usual_call);
      first.compiled_in_queue = stands_out(first.held_up().length(), usual_wait);
      if (device.timer == Timer::host) split_off_compile(first, launches.later_runs[work_size]);
      device.commands.set(index, first);
    }
  }
}

}  // namespace cltare
