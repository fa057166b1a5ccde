#include "core/analysis/timeline/lanes.h"

#include <algorithm>
#include <utility>

#include "core/analysis/rows/row_chooser.h"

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

std::uint32_t tally_name_of(const Region& region) {
  return region.loop.value_or(0) << 8 | static_cast<std::uint8_t>(region.phase);
}

Lane regions_lane(const std::vector<Region>& outline) {
  constexpr std::size_t most_rows = 3;
  const bool has_loops = std::ranges::count(outline, Phase::loop, &Region::phase) > 0;
  std::vector<Row> rows(1);
  RowChooser chooser;
  for (std::uint32_t index = 0; index < outline.size(); ++index) {
    // A program's loops say more than the whole that they are in.
    if (has_loops && outline[index].phase == Phase::program) continue;
    const std::size_t row = chooser.row_for(outline[index].span);
    if (row >= most_rows) continue;
    if (row == rows.size()) rows.emplace_back();
    rows[row].append({{outline[index].span}, index}, tally_name_of(outline[index]));
  }
  return lane_of(Lane::Kind::regions, no_device, std::move(rows));
}

void add_row(Lane& lane, const ThreadRow& thread) {
  lane.rows.push_back(thread.row);
  lane.processes.push_back(thread.process);
}

/// The pauses between each thread's calls, without what interrupts them.
Lane own_code_lane(const Recording& recording, const Analysis& analysis) {
  // Any program takes this long to get from one call to the next.
  constexpr Nanos shortest_pause = 20 * microsecond;
  struct Latest {
    const HostThread* thread = nullptr;
    Nanos end = 0;
    std::uint32_t source = 0;
    SiteId site{};
    std::span<const Interlude> interludes;  ///< Those yet to come.
  };
  const std::span calls = analysis.timing.calls.all();
  ThreadRows rows(recording, calls);
  Lane lane{.kind = Lane::Kind::own_code, .names = {{}, usual_functions(analysis.sites, analysis.own_code)}};
  const auto add_part = [&](const Call& call, const Latest& latest, Nanos until) {
    const Interval pause{latest.end, until};
    if (latest.end == 0 || pause.length() < shortest_pause) return;
    const auto site = static_cast<std::uint32_t>(latest.site);
    const std::vector<NamedStretch> stretches =
        cut_by_function(analysis.sites, pause, latest.thread->times_within(pause));
    if (stretches.empty()) rows.add(call, {{pause, Category::host}, latest.source}, site);
    for (const auto& [span, name] : stretches) {
      rows.add(call, {{span, Category::host}, latest.source}, site);
      lane.names.of_long[{span.end, latest.source}] = name;
    }
  };
  const auto add = [&](const Call& call, Latest& latest, Nanos until) {
    for (; !latest.interludes.empty() && latest.interludes[0].activity.span.begin < until;
         latest.interludes = latest.interludes.subspan(1)) {
      const Interlude& next = latest.interludes[0];
      add_part(call, latest, next.activity.span.begin);
      if (!next.is_tracing())
        rows.add(call, {next.activity, latest.source}, static_cast<std::uint32_t>(latest.site));
      if (latest.end > 0) latest.end = std::max(latest.end, next.activity.span.end);
    }
    add_part(call, latest, until);
  };
  const Interval whole = analysis.total.span;
  std::vector<Latest> threads;
  threads.reserve(analysis.host.by_slot.size());
  for (const HostThread& one : analysis.host.by_slot)
    threads.push_back(
        {&one, one.life.end > 0 ? std::max(one.life.begin, whole.begin) : 0, 0, {}, one.interludes});
  for (std::uint32_t index = 0; index < calls.size(); ++index) {
    const Call& call = calls[index];
    Latest& latest = threads[recording.thread_slot(call.thread)];
    add(call, latest, call.begin);
    latest.end = std::max(latest.end, call.end);
    if (const SiteId site = analysis.sites.of(call); site != SiteId{})
      std::tie(latest.source, latest.site) = std::pair(index + 1, site);
    if (&call == latest.thread->last_call) add(call, latest, std::min(latest.thread->life.end, whole.end));
  }
  for (const ThreadRow& thread : std::move(rows).finish()) add_row(lane, thread);
  return lane;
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
  commands.in_order_of_starts([&](std::uint32_t index) {
    const PlacedCommand command = commands[index];
    const std::uint32_t name = tally_name_of(*command.record);
    const Activity free_wait = wait_on_free_device(command);
    waiting[0].append({{{command.at.queued, free_wait.span.begin}}, index, true}, name);
    waiting[0].append({free_wait, index}, name);

    const Interval span = command.running();
    if (span.empty()) return;
    const Category category = category_of(command.record->kind);
    const Nanos slack = std::min(error_of_clock_fit, span.length() / 2);
    const std::size_t row =
        is_pipelined ? pipeline_row(category) : chooser.row_for({span.begin + slack, span.end});
    if (row == running.size()) running.emplace_back();
    running[row].append({{span, category}, index}, name);
  });
  lanes.push_back(lane_of(Lane::Kind::waiting, device, std::move(waiting)));
  lanes.push_back(lane_of(Lane::Kind::running, device, std::move(running)));
}

}  // namespace

std::vector<Lane> make_lanes(const Recording& recording, const Analysis& analysis) {
  std::vector<Lane> lanes{regions_lane(analysis.outline)};
  auto own_code = std::async(launch_policy(recording), [&] {
    return analysis.own_code.empty() ? Lane{} : own_code_lane(recording, analysis);
  });
  const auto add_threads_of = [&](DeviceIndex device) {
    Lane lane{Lane::Kind::calls, device};
    for (const ThreadRow& thread : analysis.activities.thread_rows) {
      if (thread.device == device) add_row(lane, thread);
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
  if (Lane lane = own_code.get(); !lane.rows.empty()) lanes.insert(lanes.begin() + 1, std::move(lane));
  return lanes;
}

SiteId site_of(const Analysis& analysis, const Lane& lane, const Item& item) {
  const Timing& timing = analysis.timing;
  const Call* call = nullptr;
  switch (lane.kind) {
    case Lane::Kind::regions: {
      const auto& loop = analysis.outline[item.source].loop;
      return loop ? analysis.loops[*loop].site : SiteId{};
    }
    case Lane::Kind::own_code: call = item.source > 0 ? &timing.calls.all()[item.source - 1] : nullptr; break;
    case Lane::Kind::calls: call = &timing.calls.all()[item.source]; break;
    default: call = timing.devices[lane.device].commands[item.source].call;
  }
  return call != nullptr ? analysis.sites.of(*call) : SiteId{};
}

StretchName function_of(const Analysis& analysis, const Lane& lane, const Item& item) {
  if (lane.kind != Lane::Kind::own_code || item.activity.category != Category::host) return {};
  const auto& [of_long, after_site] = lane.names;
  const auto own = of_long.find({item.activity.span.end, item.source});
  if (own != of_long.end() && own->second.site != SiteId{}) return own->second;
  const auto usual = after_site.find(site_of(analysis, lane, item));
  return usual != after_site.end() ? usual->second : StretchName{};
}

std::uint32_t tally_name(const AnalysedRun& run, const Lane& lane, const Item& item) {
  const Analysis& analysis = run.analysis;
  if (lane.kind == Lane::Kind::regions) return tally_name_of(analysis.outline[item.source]);
  if (lane.kind == Lane::Kind::own_code) return static_cast<std::uint32_t>(site_of(analysis, lane, item));
  if (lane.kind == Lane::Kind::calls)
    return static_cast<std::uint32_t>(analysis.timing.calls.all()[item.source].name);
  return tally_name_of(*analysis.timing.devices[lane.device].commands[item.source].record);
}

}  // namespace cltare
