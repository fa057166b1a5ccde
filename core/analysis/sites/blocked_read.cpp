#include "core/analysis/sites/blocked_read.h"

namespace cltare {

std::optional<BlockedRead> find_blocked_read(const Recording& recording, const Timing& timing,
                                             const Activities& activities, const SiteTable& sites) {
  constexpr double least_waiting_share = 0.8;
  struct Line {
    BlockedRead read;
    std::map<NameId, Nanos> kernels;
  };
  std::map<SiteId, Line> lines;
  activities.waits.for_each([&](const Item& part) {
    const Call& call = timing.calls.all()[part.source];
    const auto read = timing.placed_command_of(recording, call);
    if (!read || !read->record->is_blocking || category_of(read->record->kind) != Category::download) return;
    Line& line = lines[sites.of(call)];
    line.read.in_calls = bounded_sum(line.read.in_calls, call.span().length());
    line.read.waiting = bounded_sum(line.read.waiting, part.activity.span.length());
    constexpr std::uint32_t most_earlier = 256;
    const PlacedCommands& commands = timing.devices[recording.device_of(call.queue)].commands;
    const std::uint32_t own = timing.placed_index(*read->record);
    for (std::uint32_t index = own; index > own - std::min(own, most_earlier); --index) {
      const PlacedCommand earlier = commands[index - 1];
      if (earlier.at.end <= call.begin) break;
      if (earlier.record->kind != CommandKind::kernel) continue;
      Nanos& time = line.kernels[earlier.record->name];
      time = bounded_sum(time, overlap(earlier.running(), part.activity.span).length());
    }
  });
  const auto longest =
      std::ranges::max_element(lines, {}, [](const auto& one) { return one.second.read.waiting; });
  if (longest == lines.end()) return std::nullopt;
  auto& [read, kernels] = longest->second;
  if (kernels.empty() || fraction(read.waiting, read.in_calls) < least_waiting_share) return std::nullopt;
  read.site = longest->first;
  read.kernel = std::ranges::max_element(kernels, {}, [](const auto& one) { return one.second; })->first;
  return read;
}

}  // namespace cltare
