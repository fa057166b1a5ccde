#include "core/analysis/steps.h"

#include <algorithm>
#include <span>
#include <tuple>

namespace cltare {
namespace {

/// `marks` are one step's, by device and with each begin before its end.
Step step_from(std::span<const Mark> marks, Interval room, std::size_t device_count) {
  Step step{.phase = marks.front().phase, .span = {room.begin, room.begin}};
  for (std::size_t index = 0; index < marks.size(); ++index) {
    const Mark& begin = marks[index];
    if (begin.is_end || (index > 0 && marks[index - 1].device == begin.device)) continue;
    const bool has_end = index + 1 < marks.size() && marks[index + 1].device == begin.device;
    const Stint stint{begin.device, overlap({begin.time, has_end ? marks[index + 1].time : room.end}, room),
                      has_end ? marks[index + 1].thread_cpu_time - begin.thread_cpu_time : 0};
    if (stint.span.empty()) continue;
    if (stint.device < device_count) {
      step.stints.push_back(stint);
      if (stint.span.end > step.span.end) step.last_device = stint.device;
    }
    step.span = hull(step.span, stint.span);
  }
  return step;
}

/// The latest time that any record mentions.
Nanos end_of_records(const Trace& trace) {
  Nanos end = trace.pulse ? trace.pulse->time : 0;
  trace.for_each_call([&](const Call& call) { end = std::max(end, call.end); });
  for (const Mark& mark : trace.marks) end = std::max(end, mark.time);
  return end;
}

}  // namespace

const Step* step_at(const std::vector<Step>& steps, Nanos time) {
  const auto step = std::ranges::upper_bound(steps, time, {}, [](const Step& one) { return one.span.end; });
  return step != steps.end() && step->span.begin <= time ? &*step : nullptr;
}

std::vector<Step> find_steps(const Trace& trace) {
  std::vector<Mark> marks = trace.marks;
  std::ranges::sort(marks, {},
                    [](const Mark& mark) { return std::tuple(mark.step, mark.device, mark.is_end); });

  std::vector<Step> steps;
  Interval room{0, end_of_records(trace)};
  std::uint32_t iterations = 0;
  for (auto first = marks.begin(); first != marks.end();) {
    const auto last =
        std::find_if(first, marks.end(), [&](const Mark& mark) { return mark.step != first->step; });
    Step step = step_from({first, last}, room, trace.plan().shares.size());
    step.finished = last != marks.end() || trace.complete();
    if (step.phase == Phase::iteration) step.iteration = ++iterations;
    room.begin = step.span.end;
    steps.push_back(std::move(step));
    first = last;
  }
  return steps;
}

}  // namespace cltare
