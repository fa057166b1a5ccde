#include "core/analysis/timeline/lanes.h"

#include <algorithm>
#include <utility>

namespace cltare {
namespace {

Lane lane_of(Lane::Kind kind, DeviceIndex device, std::vector<Row> rows) {
  Lane lane{kind, device};
  for (Row& row : rows) lane.rows.push_back(std::move(row).finish());
  return lane;
}

Lane regions_lane(const std::vector<Region>& regions) {
  std::vector<Row> rows(1);
  for (std::uint32_t index = 0; index < regions.size(); ++index)
    rows[0].append({{regions[index].span}, index});
  return lane_of(Lane::Kind::regions, no_device, std::move(rows));
}

Lane waiting_lane(DeviceIndex device, const PlacedCommands& commands) {
  // One multiply has up to five commands in its queue. With more, a wait is drawn only once a row is free.
  constexpr std::size_t row_count = 5;
  std::vector<Row> rows(row_count);
  for (std::uint32_t index = 0; index < commands.size(); ++index) {
    const PlacedCommand command = commands[index];
    Row& row = *std::ranges::min_element(
        rows, {}, [&](const Row& candidate) { return std::max(candidate.end(), command.at.queued); });
    const Activity free_wait = wait_on_free_device(command);
    row.append({{{command.at.queued, free_wait.span.begin}}, index, true});
    row.append({free_wait, index});
  }
  return lane_of(Lane::Kind::waiting, device, std::move(rows));
}

Lane running_lane(DeviceIndex device, const PlacedCommands& commands) {
  constexpr std::size_t most_rows = 4;
  constexpr Nanos error_of_clock_fit = 20 * microsecond;
  std::vector<Row> rows(1);
  for (const std::uint32_t index : order_of_starts(commands)) {
    const PlacedCommand command = commands[index];
    const auto free_from = [&](const Row& row) { return std::max(row.end(), command.at.start); };
    auto row = std::ranges::min_element(rows, {}, free_from);

    const bool is_beside =
        2 * (free_from(*row) - command.at.start) > command.running().length() + error_of_clock_fit;
    if (is_beside && rows.size() < most_rows) row = rows.emplace(rows.end());
    row->append({{command.running(), category_of(command.record->kind)}, index});
  }
  return lane_of(Lane::Kind::running, device, std::move(rows));
}

/// Uploads above the kernels and downloads below, so that what overlaps is plain to see.
Lane pipeline_lane(DeviceIndex device, const PlacedCommands& commands) {
  std::vector<Row> rows(3);
  for (std::uint32_t index = 0; index < commands.size(); ++index) {
    const Category category = category_of(commands[index].record->kind);
    std::size_t row = category == Category::upload ? 0 : 1;
    if (category == Category::download) row = 2;
    rows[row].append({{commands[index].running(), category}, index});
  }
  return lane_of(Lane::Kind::running, device, std::move(rows));
}

}  // namespace

std::vector<Lane> make_lanes(const Recording& recording, const Analysis& analysis) {
  std::vector<Lane> lanes{regions_lane(analysis.regions)};
  const auto add_threads_of = [&](DeviceIndex device) {
    for (const ThreadRow& thread : analysis.activities.thread_rows) {
      if (thread.device == device) lanes.push_back({Lane::Kind::calls, device, {thread.row}});
    }
  };
  add_threads_of(no_device);
  if (lanes.size() > 1) lanes[1].heading = "The program's threads";
  const bool is_pipelined = recording.job() != nullptr && recording.job()->transfer == Transfer::pipelined;
  for (DeviceIndex device = 0; device < recording.devices.size(); ++device) {
    const PlacedCommands& commands = analysis.timing.devices[device].commands;
    const std::size_t first = lanes.size();
    add_threads_of(device);
    if (lanes.size() == first && commands.empty()) continue;
    if (lanes.size() == first || recording.devices[device].type != DeviceType::host) {
      // This one is made first, since its working memory would otherwise add to the peak.
      Lane running = (is_pipelined ? pipeline_lane : running_lane)(device, commands);
      lanes.push_back(waiting_lane(device, commands));
      lanes.push_back(std::move(running));
    }
    lanes[first].heading = label(recording.devices[device]);
  }
  return lanes;
}

}  // namespace cltare
