#include "core/tracing/price_check.h"

#include "core/model/operations.h"
#include "core/session/listing.h"
#include "core/session/session.h"
#include "core/session/stored_runs.h"
#include "core/system/measuring.h"

namespace cltare {
namespace {

constexpr Nanos longest_silence = 10 * second;

std::string name_of_prices(Probe::Kind kind) {
  return std::to_string(static_cast<int>(kind));
}

/// As by another program on the same GPU. A processor's times always vary.
bool was_disturbed(const DeviceInfo& device, const std::vector<Timings>& prices) {
  const auto varies = [](Timings one) {
    std::ranges::sort(one.by_clock);
    const std::size_t count = one.by_clock.size();
    return count > 3 && one.by_clock[count - 2] > 2 * one.by_clock[1];
  };
  return !device.is_processor() && 8 * std::ranges::count_if(prices, varies) > std::ssize(prices);
}

void add_prices(std::vector<Timings>& prices, const std::vector<Timings>& more, DeviceIndex device) {
  for (const Timings& timings : more) prices.emplace_back(timings).device = device;
}

}  // namespace

void PriceCheck::observe(const Batch& batch) {
  for (const DeviceInfo& device : batch.devices) uses_.push_back({device});
  for (const Queue& queue : batch.queues) queues_[queue.id] = queue.device;
  for (const Mark& mark : batch.marks) (mark.is_end ? span_.end : span_.begin) = mark.time;
  for (const Completion& one : batch.completions)
    busy_time_ +=
        static_cast<double>(one.timestamps.end - std::min(one.timestamps.start, one.timestamps.end));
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
  std::erase_if(kinds, [&](Probe::Kind kind) { return use.priced.contains(kind); });
  return kinds;
}

std::vector<Timings> PriceCheck::take_stored() {
  std::vector<Timings> prices;
  for (DeviceIndex device = 0; device < uses_.size(); ++device) {
    for (const Probe::Kind kind : probes_for(uses_[device])) {
      // The machine changes in other ways too, and one measurement can be unlucky.
      const std::optional<Recording> stored =
          load_stored_run(uses_[device].device, name_of_prices(kind), std::chrono::days(30));
      if (!stored || stored->timings.empty()) continue;
      uses_[device].priced.insert(kind);
      add_prices(prices, stored->timings, device);
    }
  }
  return prices;
}

void PriceCheck::measure(bool is_cold, const std::function<bool()>& should_stop, Tables& found) {
  const auto must_stop = [&] { return should_stop() || Measuring::is_another_process(); };
  const bool may_be_weak =
      busy_time_ >= static_cast<double>(std::max(span_.length() / 10, 200 * millisecond)) &&
      std::ranges::all_of(
          uses_, [](const Use& use) { return use.device.is_processor() || use.device.shares_host_memory; });
  const bool has_all_prices =
      std::ranges::all_of(uses_, [&](const Use& use) { return probes_for(use).empty(); });
  if ((has_all_prices && !may_be_weak) || must_stop()) return;
  try {
    const std::vector<DeviceInfo> listed = list_devices(longest_silence, must_stop).devices;
    found.offered_devices = listed;
    for (DeviceIndex device = 0; device < uses_.size(); ++device) {
      const auto same = std::ranges::find(listed, uses_[device].device.id, &DeviceInfo::id);
      if (same == listed.end()) continue;
      Session session(Session::Logging::quiet);
      for (const Probe::Kind kind : probes_for(uses_[device])) {
        if (must_stop()) return;
        constexpr std::uint64_t bytes = operations::priced_transfer_bytes;
        const Recording probe =
            session.record(Probe{kind, *same, bytes, bytes, 0, is_cold, longest_silence}, must_stop);
        if (!probe.complete()) continue;
        add_prices(found.timings, probe.timings, device);
        if (!was_disturbed(*same, probe.timings))
          store_run(uses_[device].device, name_of_prices(kind), probe);
      }
    }
  } catch (const Failure&) {
    // The recording is whole without them, and the report says which prices it lacks.
    return;
  }
}

}  // namespace cltare
