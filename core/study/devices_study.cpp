// The same job on each device.
#include <fmt/format.h>

#include <algorithm>

#include "core/model/text.h"
#include "core/study/kinds.h"

namespace cltare::studies {
namespace {

void explore_devices(Bench& bench) {
  for (const DeviceInfo& device : bench.info().devices) bench.measure(alone(bench.info().job, device));
}

std::string describe_ranking(const Series& ranked) {
  const Estimate& fastest = ranked.front()->time;
  std::vector<std::string> leaders;
  std::vector<std::string> others;
  for (const Measured* point : ranked) {
    const std::string name = point->device_name();
    if (is_clearly_faster(fastest, point->time)) {
      others.push_back(fmt::format("{} takes {} as long", name,
                                   format_factor(fraction(point->time.median, fastest.median))));
    } else {
      leaders.push_back(fmt::format("{} ({})", name, format_estimate(point->time)));
    }
  }
  if (ranked.size() == 1) return "Only " + leaders[0] + " ran the job";
  others.insert(others.begin(),
                leaders.size() == 1
                    ? leaders[0] + " is the fastest"
                    : join(leaders, " and ") + " are " +
                          describe_tie({ranked.begin(), ranked.begin() + std::ssize(leaders)}));
  return join(others, "; ");
}

Table budgets_table(const std::string& title, const std::vector<Bar>& bars) {
  Table table{title, {""}, {}, "l"};
  for (const Bar& bar : bars) table.header.insert(table.header.end(), {bar.name, ""});
  for (const Category category : all_categories) {
    std::vector<Cell> row{{segment_name(category, false)}};
    for (const Bar& bar : bars) {
      const Nanos time = bar.budget[category];
      row.push_back({time > 0 ? format_duration(time) : "-"});
      row.push_back({time > 0 ? format_percent(fraction(time, bar.budget.wall())) : ""});
    }
    if (std::ranges::any_of(bars, [&](const Bar& bar) { return bar.budget[category] > 0; }))
      table.rows.push_back(std::move(row));
  }
  return table;
}

StudyResult conclude_devices(const Study& study, const std::vector<Measured>& measured) {
  StudyResult result;
  Table table{"Each device's verified result", {"device", "each run", "first result", "start"}, {}, "lrrl"};
  Chart times{"Time, with its interval", time_axis("time", true)};
  Chart steady{"Steady state", time_axis("", false)};
  Chart first{"First run", time_axis("", false)};
  for (const Measured& point : measured) {
    const std::string name = point.device_name();
    const Trial& earliest = *point.trials.front();
    const Budget& budget = study.trials[point.typical]->steady;
    result.points.push_back({point.device().id,
                             std::nullopt,
                             label(point.device()),
                             point.time,
                             {{"first_ns", earliest.first.wall()}},
                             budget});
    table.rows.push_back({{name, point.typical},
                          time_cell(point),
                          {format_duration(earliest.first.wall()), point.earliest},
                          {std::string(word(earliest.recording.run->start))}});
    Dot dot = time_dot(static_cast<double>(times.y.rows.size()), point, name);
    std::swap(dot.x, dot.y);
    times.curves.push_back({"", times.y.rows.size(), Curve::Style::dots, {dot}});
    times.y.rows.push_back(name);
    steady.bars.push_back({name, budget});
    first.bars.push_back({name, earliest.first});
  }
  result.tables = {table, budgets_table("Steady state, with profiling", steady.bars),
                   budgets_table("First run", first.bars)};
  const auto in_percent = [](Chart chart) {
    chart.title += ", in percent";
    chart.x.unit = Axis::Unit::percent;
    return chart;
  };
  result.views = {{"Time and budgets", {times, in_percent(steady)}},
                  {"First run and steady state", {first, steady}}};

  Series ranked;
  for (const Measured& point : measured) ranked.push_back(&point);
  std::ranges::sort(ranked, {}, [](const Measured* point) { return point->time.median; });
  for (const Measured* point : ranked) {
    result.key_figures.push_back(
        {point->device_name(), format_estimate(point->time),
         point == ranked[0] ? "the lowest time"
                            : "against that: " + describe_difference(point->time, ranked[0]->time)});
  }
  std::vector<std::string> clauses{describe_ranking(ranked)};
  for (const Error& error : study.failures()) {
    const auto device = std::ranges::find(study.info.devices, error.device, &DeviceInfo::id);
    if (device != study.info.devices.end())
      clauses.push_back(short_name(*device, study.info.devices) +
                        (error.code == ErrorCode::bad_argument ? " can't run it" : " failed"));
  }
  result.answer = sentence_of(clauses);
  return result;
}

}  // namespace

const Kind devices{"Which device is fastest?", 5 * second, explore_devices, conclude_devices};

}  // namespace cltare::studies
