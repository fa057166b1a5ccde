#include <fmt/core.h>

#include "core/analysis/findings/rules.h"
#include "core/model/text.h"

namespace cltare::rules {

Nanos SteadyRun::over_all_iterations(Nanos time) const {
  const auto count = static_cast<Nanos>(steady.spread.count);
  return std::min(time, latest_time / count) * count;
}

Nanos SteadyRun::busy_time(DeviceIndex device) const {
  const Budget& budget = steady.window.devices[device];
  return budget.wall() - budget[Category::idle];
}

std::string Bottleneck::describe_transfers() const {
  return fmt::format("Moving {} to and from {} takes {} ({}) of each iteration, at {} GB/s",
                     format_bytes(bytes), label(device), format_duration(transfers),
                     format_percent(fraction(transfers, wall)),
                     format_number(bytes / static_cast<double>(transfers)));
}

std::optional<Bottleneck> bottleneck_of(const SteadyRun& run) {
  const Window& window = run.steady.window;
  if (window.last_device == no_device) return std::nullopt;
  const DeviceInfo& device = run.plan.shares[window.last_device].device;
  const DeviceLog& log = run.analysis.devices[window.last_device].log;
  if (device.type == DeviceType::host || log.timer == Timer::none) return std::nullopt;

  double bytes = 0;
  for (const PlacedCommand& command : log.commands) {
    if (window.span.contains(command.enqueue.begin)) bytes += static_cast<double>(command.record.bytes);
  }
  if (run.plan.transfer == Transfer::mapped && device.shares_host_memory) bytes = 0;  // Nothing is copied.
  using enum Category;
  const Budget& budget = window.overall;
  return Bottleneck{device,
                    budget.wall(),
                    budget[compute],
                    budget[upload] + budget[download],
                    budget[launch] + budget[sync],
                    bytes};
}

}  // namespace cltare::rules
