#include "core/analysis/findings/bottleneck.h"

#include <fmt/core.h>

#include "core/model/text.h"

namespace cltare::rules {

std::string Bottleneck::describe_share(Nanos time) const {
  return fmt::format("{} ({}) of {}", format_duration(time), format_percent(fraction(time, wall)),
                     is_traced ? "the time spent on that device's commands" : "each iteration");
}

std::string Bottleneck::try_here(Transfer transfer) const {
  return is_traced ? "" : fmt::format(" The {} transfer does that here.", word(transfer));
}

std::string Bottleneck::describe_transfers() const {
  const std::string beside =
      hidden > transfers / 20 ? ", and " + format_duration(hidden) + " more beside compute" : "";
  return fmt::format("Moving {} to and from {} takes {}{}, at {} GB/s", format_bytes(bytes), label(device),
                     describe_share(transfers), beside,
                     format_number(bytes / static_cast<double>(transfers + hidden)));
}

std::optional<Bottleneck> bottleneck_of(const SteadyRun& run) {
  const Window& window = run.steady.window;
  if (window.last_device == no_device) return std::nullopt;
  const DeviceInfo& device = run.plan.shares[window.last_device].device;
  const DeviceLog& log = run.analysis.devices[window.last_device].log;
  if (device.type == DeviceType::host || log.timer == Timer::none) return std::nullopt;

  double bytes = 0;
  for (const PlacedCommand& command : log.commands) {
    if (window.span.contains(command.enqueue.begin)) bytes += static_cast<double>(command.record->bytes);
  }
  if (run.plan.transfer == Transfer::mapped && device.shares_host_memory) bytes = 0;  // Nothing is copied.
  using enum Category;
  const Budget& budget = window.overall;
  const Nanos transfers = budget[upload] + budget[download];
  return Bottleneck{.device = device,
                    .wall = budget.wall(),
                    .compute = budget[compute],
                    .transfers = transfers,
                    .launching = budget[launch] + budget[sync],
                    .bytes_at_once = bytes,
                    .bytes = bytes,
                    .pageable = run.plan.transfer == Transfer::pageable ? transfers : 0,
                    .place = window.span,
                    .repeats = static_cast<Nanos>(run.steady.spread.count),
                    .is_traced = false,
                    .hidden = hidden_copy_time(run.analysis.devices[window.last_device], window.span)};
}

std::optional<Bottleneck> bottleneck_of(const Trace& trace, const Analysis& analysis, DeviceIndex device) {
  using enum Category;
  const DeviceInfo& info = trace.plan().shares[device].device;
  const Budget& budget = analysis.total.devices[device];
  const Nanos transfers = budget[upload] + budget[download];
  const Nanos launching = budget[launch] + budget[sync];
  const Nanos wall = budget[compute] + budget[copy] + transfers + launching;
  if (analysis.devices[device].log.timer == Timer::none || wall < 5 * millisecond || budget[wait] > wall)
    return std::nullopt;

  double bytes = 0;
  double pageable_bytes = 0;
  double count = 0;
  Interval place;
  for (const PlacedCommand& command : analysis.devices[device].log.commands) {
    place = hull(place, {command.enqueue.begin, command.at.end});
    const CommandKind kind = command.record->kind;
    const bool is_mapping = kind == CommandKind::map || kind == CommandKind::unmap;
    if (is_mapping ? info.shares_host_memory : kind != CommandKind::write && kind != CommandKind::read)
      continue;
    bytes += static_cast<double>(command.record->bytes);
    if (command.record->is_pageable) pageable_bytes += static_cast<double>(command.record->bytes);
    if (command.record->bytes > 0) ++count;
  }
  const auto pageable =
      static_cast<Nanos>(static_cast<double>(transfers) * pageable_bytes / std::max(bytes, 1.0));
  return Bottleneck{.device = info,
                    .wall = wall,
                    .compute = budget[compute],
                    .transfers = transfers,
                    .launching = launching,
                    .bytes_at_once = bytes / std::max(count, 1.0),
                    .bytes = bytes,
                    .pageable = pageable,
                    .place = place,
                    .repeats = 1,
                    .is_traced = true,
                    .hidden = hidden_copy_time(analysis.devices[device], place)};
}

}  // namespace cltare::rules
