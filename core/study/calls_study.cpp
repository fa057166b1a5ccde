// The price of each kind of call.
#include <fmt/format.h>

#include "core/model/operations.h"
#include "core/model/text.h"
#include "core/study/kinds.h"

namespace cltare::studies {
namespace {

struct Operation {
  std::string_view name;
  std::string_view meaning;  ///< "{}" stands for the buffer's size.
};

constexpr auto all_operations = std::to_array<Operation>({
    {operations::start_up, "the driver and a first context, once"},
    {operations::context, "a further one"},
    {operations::queue, "an in-order queue"},
    {operations::cold_build, "an empty kernel, new to the driver"},
    {operations::cached_build, "the same source again"},
    {operations::kernel, "from a built program"},
    {operations::first_launch, "of a new kernel, to its end"},
    {operations::set_arg, "one buffer argument"},
    {operations::enqueue, "the launch call alone"},
    {operations::flush, "after one launch"},
    {operations::finish, "on an empty queue"},
    {operations::round_trip, "launch an empty kernel and wait"},
    {operations::launch_latency, "from QUEUED to START"},
    {operations::batched_launch, "each of 100, with one wait"},
    {operations::buffer, "{}, never used"},
    {operations::touched_buffer, "{}, and its first fill"},
    {operations::write, "4 bytes, blocking"},
    {operations::read, "4 bytes, blocking"},
    {operations::map, "4 bytes, blocking"},
    {operations::unmap, "4 bytes, and a wait"},
});

void explore_calls(Bench& bench) {
  for (const DeviceInfo& device : bench.info().devices) {
    Probe probe = bench.probe_of(Probe::Kind::calls, device);
    probe.cold = true;  // Or each round would leave a new kernel in the user's own cache.
    bench.measure(probe);
  }
}

Dot row_dot(std::size_t row, const Estimate& time, const std::string& text) {
  return {static_cast<double>(time.median),
          static_cast<double>(row),
          static_cast<double>(time.low),
          static_cast<double>(time.high),
          fmt::format("{}: {}, and {} at the 99th percentile", text, format_estimate(time),
                      format_duration(time.tail)),
          std::nullopt,
          static_cast<double>(time.tail)};
}

Point point_of(const DeviceInfo& device, std::string_view operation, const Estimate& clock,
               const Estimate& events) {
  const Estimate& time = clock.samples > 0 ? clock : events;
  Point point{device.id, std::nullopt, std::string(operation), time, {{"tail_ns", time.tail}}};
  if (events.samples > 0) {
    point.figures.push_back({"event_median_ns", events.median});
    point.figures.push_back({"event_tail_ns", events.tail});
  }
  return point;
}

void add_prices(const Measured& measured, std::size_t colour, StudyResult& result, Chart& chart) {
  const DeviceInfo& device = measured.device();
  Table table{
      measured.device_name(), {"operation", "by the clock", "99%", "by events", "99%", ""}, {}, "lrrrrl"};
  Curve by_clock{table.title, colour, Curve::Style::dots};
  Curve by_events{"by its events", colour, Curve::Style::hollow_dots};
  for (std::size_t row = 0; row < all_operations.size(); ++row) {
    const std::string name(all_operations[row].name);
    const Estimate clock = measured.time_of(name);
    const Estimate events = measured.time_of(name, &Timings::by_events);
    if (clock.samples + events.samples == 0) continue;
    result.points.push_back(point_of(device, name, clock, events));
    std::vector<Cell>& cells = table.rows.emplace_back(std::vector<Cell>{{name}});
    for (const auto& [time, curve] : {std::pair(clock, &by_clock), std::pair(events, &by_events)}) {
      cells.push_back({time.samples > 0 ? format_estimate(time) : ""});
      cells.push_back({time.samples > 1 ? format_duration(time.tail) : ""});
      if (time.median > 0) curve->dots.push_back(row_dot(row, time, name));
    }
    cells.push_back({replaced(std::string(all_operations[row].meaning), "{}",
                              format_bytes(static_cast<double>(operations::buffer_bytes(device))))});
  }
  result.tables.push_back(std::move(table));
  chart.curves.push_back(std::move(by_clock));
  if (!by_events.dots.empty()) chart.curves.push_back(std::move(by_events));
}

StudyResult conclude_calls(const Study& /*study*/, const std::vector<Measured>& measured) {
  StudyResult result;
  Chart chart{"Each call's median, with a line to its 99th percentile", time_axis("time", true)};
  for (const Operation& operation : all_operations) chart.y.rows.emplace_back(operation.name);
  std::vector<std::string> clauses;
  for (const Measured& device : measured) {
    add_prices(device, clauses.size(), result, chart);
    // overhead / (overhead + work) < 1/10
    const auto work_for = [&](std::string_view operation) {
      return format_duration(9 * device.time_of(operation).median);
    };
    result.key_figures.push_back({"A launch and its wait, on " + device.device_name(),
                                  format_estimate(device.time_of(operations::round_trip)),
                                  "worth it from " + work_for(operations::round_trip) + " of work a launch"});
    clauses.push_back(fmt::format("{} on {} ({} if {} launches share one wait)",
                                  work_for(operations::round_trip), device.device_name(),
                                  work_for(operations::batched_launch), operations::launches_per_batch));
  }
  result.answer =
      "For overhead to stay under 10%, a launch must carry work of at least " + sentence_of(clauses);
  result.views.push_back({"Calls", {std::move(chart)}});
  return result;
}

}  // namespace

const Kind calls{"What does OpenCL cost here?", 10 * second, explore_calls, conclude_calls};

}  // namespace cltare::studies
