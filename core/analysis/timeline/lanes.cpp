#include "core/analysis/timeline/lanes.h"

#include <algorithm>
#include <utility>

#include "core/analysis/timeline/row_chooser.h"

namespace cltare {
namespace {

/// Commands that follow each other can overlap by this much where the clock was fitted anew between them.
constexpr Nanos error_of_clock_fit = 20 * microsecond;

std::uint32_t tally_name_of(const Command& command) {
  return static_cast<std::uint32_t>(command.name) << 8 | static_cast<std::uint8_t>(command.kind);
}

Lane lane_of(Lane::Kind kind, DeviceIndex device, std::vector<Row> rows) {
  Lane lane{kind, device};
  for (Row& row : rows) lane.rows.push_back(std::move(row).finish());
  return lane;
}

Lane regions_lane(const std::vector<Region>& regions) {
  std::vector<Row> rows(1);
  for (std::uint32_t index = 0; index < regions.size(); ++index)
    rows[0].append({{regions[index].span}, index}, static_cast<std::uint32_t>(regions[index].phase));
  return lane_of(Lane::Kind::regions, no_device, std::move(rows));
}

/// Uploads above the kernels and downloads below, so that what overlaps is plain to see.
std::size_t pipeline_row(Category category) {
  if (category == Category::upload) return 0;
  return category == Category::download ? 2 : 1;
}

void add_queue_lanes(std::vector<Lane>& lanes, DeviceIndex device, const PlacedCommands& commands,
                     bool is_pipelined) {
  std::vector<Row> waiting(1);
  std::vector<Row> running(is_pipelined ? 3 : 1);
  RowChooser chooser;
  for (const std::uint32_t index : order_of_starts(commands)) {
    const PlacedCommand command = commands[index];
    const std::uint32_t name = tally_name_of(*command.record);
    const Activity free_wait = wait_on_free_device(command);
    waiting[0].append({{{command.at.queued, free_wait.span.begin}}, index, true}, name);
    waiting[0].append({free_wait, index}, name);

    const Interval span = command.running();
    if (span.empty()) continue;
    const Category category = category_of(command.record->kind);
    const Nanos slack = std::min(error_of_clock_fit, span.length() / 2);
    const std::size_t row =
        is_pipelined ? pipeline_row(category) : chooser.row_for({span.begin + slack, span.end});
    if (row == running.size()) running.emplace_back();
    running[row].append({{span, category}, index}, name);
  }
  lanes.push_back(lane_of(Lane::Kind::waiting, device, std::move(waiting)));
  lanes.push_back(lane_of(Lane::Kind::running, device, std::move(running)));
}

}  // namespace

std::vector<Lane> make_lanes(const Recording& recording, const Analysis& analysis) {
  std::vector<Lane> lanes{regions_lane(analysis.regions)};
  const auto add_threads_of = [&](DeviceIndex device) {
    Lane lane{Lane::Kind::calls, device};
    for (const ThreadRow& thread : analysis.activities.thread_rows) {
      if (thread.device == device) lane.rows.push_back(thread.row);
    }
    // A job's unused device keeps its lanes, or they would jump at the slider's ends.
    if (lane.rows.empty() && device != no_device && recording.job() != nullptr)
      lane.rows.push_back(Row().finish());
    if (!lane.rows.empty()) lanes.push_back(lane);
    return !lane.rows.empty();
  };
  add_threads_of(no_device);
  const bool is_pipelined = recording.job() != nullptr && recording.job()->transfer == Transfer::pipelined;
  for (DeviceIndex device = 0; device < recording.devices.size(); ++device) {
    const PlacedCommands& commands = analysis.timing.devices[device].commands;
    const bool has_queue =
        add_threads_of(device) ? recording.devices[device].type != DeviceType::host : !commands.empty();
    if (has_queue) add_queue_lanes(lanes, device, commands, is_pipelined);
  }
  return lanes;
}

std::uint32_t tally_name(const AnalysedRun& run, const Lane& lane, const Item& item) {
  const Analysis& analysis = run.analysis;
  if (lane.kind == Lane::Kind::regions)
    return static_cast<std::uint32_t>(analysis.regions[item.source].phase);
  if (lane.kind == Lane::Kind::calls)
    return static_cast<std::uint32_t>(analysis.timing.calls.all()[item.source].name);
  return tally_name_of(*analysis.timing.devices[lane.device].commands[item.source].record);
}

}  // namespace cltare
