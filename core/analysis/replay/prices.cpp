#include "core/analysis/replay/prices.h"

#include "core/model/statistics.h"

namespace cltare {
namespace {

using event_prices::Event;
using event_prices::Small;
using event_prices::Way;

std::vector<Nanos> samples_of(const Recording& recording, DeviceIndex device, const std::string& operation,
                              std::vector<Nanos> Timings::* clock = &Timings::by_clock) {
  // Only a damaged file has a sample of a second, and sums of prices must not overflow.
  const auto is_it = [&](const Timings& one) {
    return one.device == device && one.operation == operation &&
           std::ranges::all_of(one.*clock, [](Nanos time) { return time < second; });
  };
  const auto found = std::ranges::find_if(recording.timings, is_it);
  return found != recording.timings.end() ? (*found).*clock : std::vector<Nanos>{};
}

Nanos median_of(std::vector<Nanos> samples) {
  return spread_of(std::move(samples)).median;
}

/// Of samples that were taken in turn. 0 unless eight in nine of the pairs differ the same way.
Nanos clear_difference(const std::vector<Nanos>& from, const std::vector<Nanos>& to) {
  std::vector<Nanos> differences(std::min(from.size(), to.size()));
  for (std::size_t turn = 0; turn < differences.size(); ++turn) differences[turn] = to[turn] - from[turn];
  const Nanos median = median_of(differences);
  const auto agreeing =
      std::ranges::count_if(differences, [&](Nanos one) { return (one > 0) == (median > 0); });
  return 9 * agreeing >= 8 * std::ssize(differences) ? median : 0;
}

CommandPrice price_of(const Recording& recording, DeviceIndex device, Small command) {
  const auto samples = [&](Way way, Event event) {
    return samples_of(recording, device, name_of(command, way, event));
  };
  const Nanos run = median_of(
      samples_of(recording, device, name_of(command, Way::in_batch, Event::profiled), &Timings::by_events));
  CommandPrice price{median_of(samples(Way::enqueue, Event::profiled)),
                     median_of(samples(Way::in_batch, Event::profiled)) - run};
  for (const Event event : {Event::none, Event::plain}) {
    const auto added = [&](Way way) {
      return clear_difference(samples(way, event), samples(way, Event::profiled));
    };
    Surcharge& surcharge = price.surcharges.at(static_cast<std::size_t>(event));
    surcharge.call = added(Way::enqueue);
    surcharge.blocking_call = added(Way::round_trip);
    if (command == Small::launch && surcharge.call > 0)
      surcharge.run = std::clamp<Nanos>(surcharge.blocking_call - surcharge.call, 0, run);
    if (added(Way::in_batch) == 0) continue;
    surcharge.gap = added(Way::in_batch) - surcharge.run;
    surcharge.least_gap = median_of(samples(Way::in_batch, event)) - (run - surcharge.run);
  }
  return price;
}

}  // namespace

DevicePrices::DevicePrices(const Recording& recording, DeviceIndex device) {
  for (std::size_t index = 0; index < commands_.size(); ++index)
    commands_.at(index) = price_of(recording, device, static_cast<Small>(index));
  knows_commands_ = commands_.front().call > 0;
  for (const std::string_view direction : {operations::upload, operations::download}) {
    for (const Transfer memory : {Transfer::pageable, Transfer::pinned}) {
      const Nanos time =
          median_of(samples_of(recording, device, operations::transfer_name(direction, memory)));
      if (time > 0)
        rates_.at(direction == operations::upload ? 0 : 1).at(memory == Transfer::pinned ? 1 : 0) =
            fraction(time, operations::priced_transfer_bytes);
    }
  }
}

const CommandPrice& DevicePrices::of(CommandKind kind) const {
  const auto priced_as = [&] {
    switch (category_of(kind)) {
      case Category::upload: return Small::write;
      case Category::download: return Small::read;
      case Category::launch: return Small::marker;
      default: return Small::launch;
    }
  };
  return commands_[static_cast<std::size_t>(priced_as())];
}

Prices prices_in(const Recording& recording) {
  Prices prices;
  for (DeviceIndex device = 0; device < recording.devices.size(); ++device)
    prices.emplace_back(recording, device);
  return prices;
}

}  // namespace cltare
