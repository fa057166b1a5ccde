#include "core/session/tracing/price_check.h"

#include "core/model/operations.h"
#include "core/session/listing.h"
#include "core/session/session.h"

namespace cltare {
namespace {

constexpr Nanos patience = 10 * second;

void run_probe(Session& session, const Probe& probe, DeviceIndex device,
               const std::function<bool()>& should_stop, std::vector<Timings>& prices) {
  const auto keep = [&](const Batch& batch) {
    for (const Timings& timings : batch.timings) prices.emplace_back(timings).device = device;
  };
  session.run(probe, keep, [&] { return should_stop() ? Interruption::stop : Interruption::none; });
}

}  // namespace

void PriceCheck::observe(const Batch& batch) {
  for (const DeviceInfo& device : batch.devices) uses_.push_back({device});
  for (const Queue& queue : batch.queues) queues_[queue.id] = queue.device;
  for (const Mark& mark : batch.marks) (mark.is_end ? span_.end : span_.begin) = mark.time;
  for (const Command& command : batch.commands) {
    const auto queue = queues_.find(command.queue);
    if (queue == queues_.end() || queue->second >= uses_.size()) continue;
    Use& use = uses_[queue->second];
    ++use.commands;
    if (command.bytes > 0) ++use.transfers;
    if (command.is_pageable) use.pageable_bytes += static_cast<double>(command.bytes);
  }
}

std::vector<Probe::Kind> PriceCheck::probes_for(const Use& use) const {
  // No driver is known to charge more than these.
  constexpr Nanos dearest_command = 20 * microsecond;
  constexpr double dearest_byte = 0.5;
  constexpr std::int64_t least_commands = 200;
  const Nanos least_time = std::max(span_.length() / 100, 4 * millisecond);
  const bool has_many = use.commands >= least_commands && use.commands * dearest_command >= least_time;
  const bool stages =
      !use.device.shares_host_memory && use.pageable_bytes * dearest_byte >= static_cast<double>(least_time);
  std::vector<Probe::Kind> kinds;
  if (has_many) kinds.push_back(Probe::Kind::events);
  if (stages || (has_many && use.transfers >= least_commands / 2)) kinds.push_back(Probe::Kind::transfer);
  return kinds;
}

std::vector<Timings> PriceCheck::measure(bool is_cold, const std::function<bool()>& should_stop) const {
  std::vector<Timings> prices;
  if (std::ranges::all_of(uses_, [&](const Use& use) { return probes_for(use).empty(); })) return prices;
  try {
    const std::vector<DeviceInfo> listed = list_devices(patience, should_stop).devices;
    for (DeviceIndex device = 0; device < uses_.size(); ++device) {
      const auto same = std::ranges::find(listed, uses_[device].device.id, &DeviceInfo::id);
      if (same == listed.end()) continue;
      Session session(Session::Logging::quiet);
      for (const Probe::Kind kind : probes_for(uses_[device])) {
        constexpr std::uint64_t bytes = operations::priced_transfer_bytes;
        run_probe(session, {kind, *same, bytes, bytes, 0, is_cold, patience}, device, should_stop, prices);
      }
    }
  } catch (const Failure&) {
    // The recording is whole without them, and the report says which prices it lacks.
    return prices;
  }
  return prices;
}

}  // namespace cltare
