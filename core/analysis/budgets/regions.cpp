#include "core/analysis/budgets/regions.h"

#include <algorithm>
#include <span>
#include <tuple>

namespace cltare {
namespace {

/// `marks` are one region's, by device and with each begin before its end.
Region region_from(std::span<const Mark> marks, Interval room, std::size_t device_count) {
  Region region{.phase = marks.front().phase, .span = {room.begin, room.begin}};
  for (std::size_t index = 0; index < marks.size(); ++index) {
    const Mark& begin = marks[index];
    if (begin.is_end || (index > 0 && marks[index - 1].device == begin.device)) continue;
    const bool has_end = index + 1 < marks.size() && marks[index + 1].device == begin.device;
    const DeviceSpan device_span{begin.device,
                                 overlap({begin.time, has_end ? marks[index + 1].time : room.end}, room),
                                 has_end ? marks[index + 1].thread_cpu_time - begin.thread_cpu_time : 0};
    if (device_span.span.empty()) continue;
    if (device_span.device < device_count) {
      region.device_spans.push_back(device_span);
      if (device_span.span.end > region.span.end) region.last_device = device_span.device;
    }
    region.span = hull(region.span, device_span.span);
  }
  return region;
}

/// The latest time that any record mentions.
Nanos end_of_records(const Recording& recording) {
  Nanos end = recording.heartbeat ? recording.heartbeat->time : 0;
  for (const Call& call : recording.calls) end = std::max(end, call.end);
  for (const Call& call : recording.open_calls()) end = std::max(end, call.end);
  for (const Mark& mark : recording.marks) end = std::max(end, mark.time);
  return end;
}

}  // namespace

const Region* region_at(const std::vector<Region>& regions, Nanos time) {
  const auto region =
      std::ranges::upper_bound(regions, time, {}, [](const Region& one) { return one.span.end; });
  return region != regions.end() && region->span.begin <= time ? &*region : nullptr;
}

std::vector<Region> find_regions(const Recording& recording) {
  std::vector<Mark> marks = recording.marks;
  std::ranges::sort(marks, {},
                    [](const Mark& mark) { return std::tuple(mark.region, mark.device, mark.is_end); });

  std::vector<Region> regions;
  Interval room{0, end_of_records(recording)};
  std::uint32_t iterations = 0;
  for (auto first = marks.begin(); first != marks.end();) {
    const auto last =
        std::find_if(first, marks.end(), [&](const Mark& mark) { return mark.region != first->region; });
    Region region = region_from({first, last}, room, recording.devices.size());
    region.finished = last != marks.end() || recording.complete();
    if (region.phase == Phase::iteration) region.iteration = ++iterations;
    room.begin = region.span.end;
    regions.push_back(std::move(region));
    first = last;
  }
  return regions;
}

}  // namespace cltare
