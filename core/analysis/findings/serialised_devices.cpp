#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <unordered_map>

#include "core/analysis/findings/rules.h"
#include "core/model/text.h"

namespace cltare::rules {
namespace {

/// Whether a command of one device ever waits for another's event, which makes their order deliberate.
bool are_chained(const Trace& trace) {
  std::unordered_map<CommandId, DeviceIndex> devices;
  for (const Command& command : trace.commands) devices.emplace(command.id, trace.device_of(command.queue));
  return std::ranges::any_of(trace.dependencies, [&](const Dependency& one) {
    return devices.contains(one.waiter) && devices.contains(one.awaited) &&
           devices[one.waiter] != devices[one.awaited];
  });
}

bool share_a_process(const ProgramRun& run, DeviceIndex a, DeviceIndex b) {
  std::map<std::uint32_t, std::set<DeviceIndex>> used;
  for (const Call& call : run.program.calls.all()) {
    const DeviceIndex device = run.trace.device_of(call.queue);
    if (device != a && device != b) continue;
    std::set<DeviceIndex>& devices = used[run.process_of(call.thread)];
    devices.insert(device);
    if (devices.size() == 2) return true;
  }
  return false;
}

}  // namespace

void serialised_devices(const ProgramRun& run, Findings& findings) {
  const Window& total = run.analysis.total;
  if (total.devices.size() < 2) return;
  const auto compute = [&](DeviceIndex device) { return total.devices[device][Category::compute]; };
  std::vector<DeviceIndex> busiest(total.devices.size());
  std::iota(busiest.begin(), busiest.end(), 0);
  std::ranges::stable_sort(busiest, std::greater{}, compute);
  const DeviceIndex a = busiest[0];
  const DeviceIndex b = busiest[1];
  if (compute(b) < std::max(5 * millisecond, compute(a) / 20)) return;

  Budget meanwhile;
  Interval place;
  run.analysis.devices[b].slices.for_each([&](const Item& slice) {
    if (slice.activity.category != Category::compute) return;
    meanwhile.add(run.analysis.devices[a].slices, slice.activity.span, Category::host);
    place = hull(place, slice.activity.span);
  });
  const Nanos together = meanwhile[Category::compute];
  if (10 * together > compute(b) || are_chained(run.trace) || !share_a_process(run, a, b)) return;
  const std::vector<Share>& shares = run.trace.plan().shares;
  findings.push_back(
      {"serialised-devices", Finding::Kind::steady, compute(b) - together,
       fmt::format("{} computed for {} and {} for {}, but {}.", label(shares[a].device),
                   format_duration(compute(a)), label(shares[b].device), format_duration(compute(b)),
                   together > 0 ? "at the same time for only " + format_duration(together)
                                : "never at the same time"),
       "If their work is independent, enqueue and flush on both devices before you wait for either, and use "
       "no blocking call between.",
       place});
}

}  // namespace cltare::rules
