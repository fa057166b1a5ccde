// Speed-up against cores.
#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "core/model/text.h"
#include "core/study/kinds.h"

namespace cltare::studies {
namespace {

void explore_cores(Bench& bench) {
  const StudyInfo& info = bench.info();
  for (const DeviceInfo& device : info.devices) {
    const std::uint32_t most = usable_units(device, info.job.cores);
    // 1, 2, 3, 4, 6, 8, 12, 16 ...
    for (std::uint32_t count = 1;; count += std::max(std::bit_floor(count) / 2, 1U)) {
      Plan plan = alone(info.job, device);
      plan.cores = std::min(count, most);
      if (!bench.measure(plan) || count >= most) break;
    }
  }
}

Dot scaled(Dot dot, double factor) {
  dot.y *= factor;
  dot.low *= factor;
  dot.high *= factor;
  return dot;
}

std::string describe_scaling(const Series& series) {
  const Measured& one = *series.front();
  const Measured& all = *series.back();
  const std::string name = one.device_name();
  if (series.size() == 1) return name + " was measured on only 1 core";
  const Measured& best =
      *std::ranges::min(series, {}, [](const Measured* point) { return point->time.median; });
  if (!is_clearly_faster(best.time, one.time))
    return fmt::format("{} is not clearly faster on up to {} cores than on 1", name, all.plan->cores);
  const Measured& enough = **std::ranges::find_if(
      series, [&](const Measured* point) { return !is_clearly_faster(best.time, point->time); });
  const double speed_up = fraction(one.time.median, best.time.median);
  return fmt::format("{} is {} as fast on {} cores as on 1, which is {} of the ideal{}", name,
                     format_factor(speed_up), best.plan->cores, format_percent(speed_up / best.plan->cores),
                     &enough != &best ? fmt::format(", though {} and {} cores are {}", enough.plan->cores,
                                                    best.plan->cores, describe_tie({&enough, &best}))
                                      : "");
}

void add_scaling(const Series& series, StudyResult& result) {
  const DeviceInfo& device = series.front()->device();
  const Estimate& one = series.front()->time;
  Table table{series.front()->device_name(), {"cores", "time", "speed-up", "efficiency"}};
  Curve speed_ups{table.title, result.tables.size()};
  Curve efficiencies = speed_ups;
  for (const Measured* point : series) {
    const Estimate& time = point->time;
    const std::uint32_t count = point->plan->cores;
    const double speed_up = fraction(one.median, time.median);
    const std::string name = format_count(count, "core");
    result.points.push_back(
        {device.id, count, name, time, {{"speed_up", speed_up}, {"efficiency", speed_up / count}}});
    Dot dot{1.0 * count,
            speed_up,
            1,
            1,
            fmt::format("{}: {}, {} as fast as 1", name, format_estimate(time), format_factor(speed_up)),
            point->typical};
    if (count > 1)
      std::tie(dot.low, dot.high) = std::pair(fraction(one.low, time.high), fraction(one.high, time.low));
    speed_ups.dots.push_back(dot);
    efficiencies.dots.push_back(scaled(dot, 100.0 / count));
    table.rows.push_back({{std::to_string(count)},
                          time_cell(*point),
                          {format_factor(speed_up)},
                          {format_percent(speed_up / count)}});
  }
  if (const Measured& all = *series.back(); series.size() > 1) {
    const double speed_up = fraction(one.median, all.time.median);
    result.key_figures.push_back({fmt::format("{} on {} cores, against 1", table.title, all.plan->cores),
                                  describe_difference(all.time, one),
                                  format_percent(speed_up / all.plan->cores) + " of the ideal"});
  }
  result.tables.push_back(std::move(table));
  result.views[0].charts[0].curves.push_back(std::move(speed_ups));
  result.views[0].charts[1].curves.push_back(std::move(efficiencies));
}

StudyResult conclude_cores(const Study& study, const std::vector<Measured>& measured) {
  StudyResult result{.x_unit = "cores"};
  result.views.push_back({"Cores",
                          {{"Speed-up", {"cores"}, {"times as fast as 1 core"}},
                           {"Efficiency", {"cores"}, {"share of the ideal", Axis::Unit::percent}}}});
  std::vector<std::string> clauses;
  double most = 1;
  for (const DeviceInfo& device : study.info.devices) {
    Series series = series_of(measured, device);
    std::ranges::sort(series, {}, [](const Measured* point) { return point->plan->cores; });
    if (series.empty() || series.front()->plan->cores != 1) continue;
    add_scaling(series, result);
    clauses.push_back(describe_scaling(series));
    most = std::max<double>(most, series.back()->plan->cores);
  }
  result.views[0].charts[0].curves.push_back({"ideal", 0, Curve::Style::guide, {{1, 1}, {most, most}}});
  result.views[0].charts[1].curves.push_back({"ideal", 0, Curve::Style::guide, {{1, 100}, {most, 100}}});
  result.answer = sentence_of(clauses);
  return result;
}

}  // namespace

const Kind cores{"What do more cores bring?", 8 * second, explore_cores, conclude_cores};

}  // namespace cltare::studies
