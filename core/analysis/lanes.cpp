#include "core/analysis/lanes.h"

#include <algorithm>
#include <utility>

namespace cltare {
namespace {

Lane steps_lane(const std::vector<Step>& steps) {
  Lane lane{Lane::Kind::steps, no_device, {{}}};
  for (std::uint32_t index = 0; index < steps.size(); ++index)
    lane.rows[0].append({{steps[index].span}, index});
  return lane;
}

Lane calls_lane(DeviceIndex device, const std::vector<CallPart>& parts) {
  Lane lane{Lane::Kind::calls, device, {{}}};
  for (const CallPart& part : parts) lane.rows[0].append(part);
  return lane;
}

Lane waiting_lane(DeviceIndex device, const PlacedCommands& commands) {
  // As many as one multiply has in its queue. Past that, a wait is drawn from when a row comes free.
  constexpr std::size_t row_count = 5;
  Lane lane{Lane::Kind::waiting, device, std::vector<Row>(row_count)};
  for (std::uint32_t index = 0; index < commands.size(); ++index) {
    const PlacedCommand command = commands[index];
    Row& row = *std::ranges::min_element(
        lane.rows, {}, [&](const Row& candidate) { return std::max(candidate.end(), command.at.queued); });
    const Activity free_wait = wait_on_free_device(command);
    row.append({{{command.at.queued, free_wait.span.begin}}, index, true});
    row.append({free_wait, index});
  }
  return lane;
}

Lane running_lane(DeviceIndex device, const PlacedCommands& commands) {
  constexpr std::size_t most_rows = 4;
  Lane lane{Lane::Kind::running, device, {{}}};
  for (const std::uint32_t index : order_of_starts(commands)) {
    const PlacedCommand command = commands[index];
    const auto free_from = [&](const Row& row) { return std::max(row.end(), command.at.start); };
    auto row = std::ranges::min_element(lane.rows, {}, free_from);
    // A slight overlap is only the error of the clocks' fit.
    const bool is_beside =
        2 * (free_from(*row) - command.at.start) > command.running().length() + 20 * microsecond;
    if (is_beside && lane.rows.size() < most_rows) row = lane.rows.emplace(lane.rows.end());
    row->append({{command.running(), category_of(command.record->kind)}, index});
  }
  return lane;
}

/// Uploads above the kernels and downloads below, so that what overlaps is plain to see.
Lane pipeline_lane(DeviceIndex device, const PlacedCommands& commands) {
  Lane lane{Lane::Kind::running, device, std::vector<Row>(3)};
  for (std::uint32_t index = 0; index < commands.size(); ++index) {
    const Category category = category_of(commands[index].record->kind);
    std::size_t row = category == Category::upload ? 0 : 1;
    if (category == Category::download) row = 2;
    lane.rows[row].append({{commands[index].running(), category}, index});
  }
  return lane;
}

}  // namespace

std::vector<Lane> make_lanes(const Plan& plan, Analysis& analysis) {
  std::vector<Lane> lanes{steps_lane(analysis.steps)};
  for (Row& row : analysis.program ? std::exchange(analysis.program->rows, {}) : std::vector<Row>{}) {
    lanes.push_back({Lane::Kind::calls, no_device, {}, lanes.size() == 1 ? "The program's threads" : ""});
    lanes.back().rows.push_back(std::move(row));
  }
  for (DeviceIndex index = 0; index < analysis.devices.size(); ++index) {
    const DeviceAnalysis& device = analysis.devices[index];
    const Share& share = plan.shares[index];
    if (analysis.program ? device.log.commands.empty() : share.rows == 0 && !plan.is_split_auto) continue;
    const std::size_t first = lanes.size();
    if (!analysis.program) lanes.push_back(calls_lane(index, device.call_parts));
    if (analysis.program || share.device.type != DeviceType::host) {
      // Made first, since its working memory would otherwise add to the peak.
      Lane running =
          (plan.transfer == Transfer::pipelined ? pipeline_lane : running_lane)(index, device.log.commands);
      lanes.push_back(waiting_lane(index, device.log.commands));
      lanes.push_back(std::move(running));
    }
    lanes[first].heading = label(share.device);
  }
  for (Lane& lane : lanes) std::ranges::for_each(lane.rows, &Row::make_index);
  return lanes;
}

}  // namespace cltare
