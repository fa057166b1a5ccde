#include "core/analysis/sites/own_timing.h"

#include <bit>

namespace cltare {

std::optional<OwnTiming> find_own_timing(const Recording& recording, const Timing& timing,
                                         const Activities& activities) {
  if (recording.timestamp_reads.empty()) return std::nullopt;
  // For each command, a bit for each timestamp that was read. COMPLETE counts as END.
  std::vector<std::uint8_t> read(recording.commands.size());
  for (const auto& [id, which] : recording.timestamp_reads) {
    if (const Command* command = timing.calls.command(id))
      read[timing.calls.position_of(*command)] |=
          static_cast<std::uint8_t>(1U << std::min<unsigned>(which, 3));
  }
  OwnTiming found;
  std::vector<Activity> stretches;
  Interval lone{latest_time, 0};
  for (const DeviceTiming& device : timing.devices) {
    for (const PlacedCommand& command : device.commands) {
      const unsigned bits = read[timing.calls.position_of(*command.record)];
      if (bits == 0) continue;
      ++found.commands;
      const std::array times{command.at.queued, command.at.submit, command.at.start, command.at.end};
      // One that reads all four still takes START to END for the command's time.
      constexpr unsigned start_and_end = 0b1100;
      const int first = (bits & start_and_end) == start_and_end ? 2 : std::countr_zero(bits);
      const Interval between{times.at(first), times.at(std::bit_width(bits) - 1)};
      stretches.push_back({between});
      if (std::has_single_bit(bits))
        lone = {std::min(lone.begin, between.begin), std::max(lone.end, between.end)};
    }
  }
  stretches.push_back({lone});
  resolve(std::move(stretches)).for_each([&](const Item& stretch) {
    found.span = hull(found.span, stretch.activity.span);
    found.covered.add(activities.together(), stretch.activity.span);
  });
  return found.span.empty() ? std::nullopt : std::optional(found);
}

}  // namespace cltare
