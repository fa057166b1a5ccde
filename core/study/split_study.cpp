// Time against the first device's share.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/analysis/split_curve.h"
#include "core/model/text.h"
#include "core/study/kinds.h"

namespace cltare::studies {
namespace {

void explore_split(Bench& bench) {
  const StudyInfo& info = bench.info();
  std::map<int, Nanos> times;
  std::set<std::int64_t> rows_tried;
  const auto measure = [&](int percent) {
    if (percent < 0 || percent > 100) return;
    Plan plan = share_out(info.job, info.devices, {1.0 * percent, 100.0 - percent});
    // A job of few rows has few splits, and not the ones that were asked for.
    plan.shares[0].percent = std::round(100 * fraction(plan.shares[0].rows, plan.rows()));
    plan.shares[1].percent = 100 - plan.shares[0].percent;
    if (!rows_tried.insert(plan.shares[0].rows).second) return;
    if (const auto time = bench.measure(plan)) times[percent] = *time;
  };
  for (const int percent : {100, 0, 50, 10, 20, 30, 40, 60, 70, 80, 90}) measure(percent);
  if (times.empty()) return;
  // Beside a fast GPU, the CPU's best share is a few percent.
  const int best = std::ranges::min_element(times, {}, [](const auto& entry) { return entry.second; })->first;
  for (const int step : {-5, -2, 2, 5}) measure(best + step);
}

/// Clamped because it comes from a file.
std::int64_t percent_of(const Measured& point) {
  const double percent = point.plan->shares[0].percent;
  return percent >= 0 && percent <= 100 ? std::llround(percent) : 0;
}

std::string describe(const Measured& point) {
  const std::vector<Share>& shares = point.plan->shares;
  if (!is_split(*point.plan)) return point.name_of(shares[shares[0].rows > 0 ? 0 : 1].device) + " alone";
  return fmt::format("{}% on {}", percent_of(point), point.device_name());
}

struct Choice {
  const Measured* best = nullptr;
  std::string answer;
};

SplitPoint as_split_point(const Measured* point) {
  const Estimate& time = point->time;
  return {first_share(*point->plan),
          time.median,
          {time.runs, time.low, time.low, time.median, time.high, time.high},
          margin_of(time)};
}

bool beats_clearly(const Measured* a, const Measured* b) {
  return is_clearly_faster(as_split_point(a), as_split_point(b));
}

/// `points` has one for each of the series.
Choice choose(const Series& series, const std::vector<SplitPoint>& points) {
  SplitCurve curve;
  curve.add_search(points);
  const Measured& best =
      *series[std::ranges::find(points, curve.best()->percent, &SplitPoint::percent) - points.begin()];
  Series ends;
  std::ranges::copy_if(series, std::back_inserter(ends),
                       [](const Measured* point) { return !is_split(*point->plan); });
  std::ranges::sort(ends, {}, [&](const Measured* end) { return std::pair(end != &best, end->time.median); });
  const auto beats = [&](const Measured* other) { return beats_clearly(&best, other); };
  if (!is_split(*best.plan) && !ends.empty()) {
    const auto with_time = [](const Measured* end) {
      return describe(*end) + " (" + format_estimate(end->time) + ")";
    };
    const bool is_tie = ends.size() == 2 && !beats(ends[1]);
    return {
        ends[0],
        "No split is clearly faster than " + with_time(ends[0]) +
            (is_tie ? ", or than " + with_time(ends[1]) + ", and those two are " + describe_tie(ends) : "") +
            "."};
  }
  Series close;
  std::ranges::remove_copy_if(series, std::back_inserter(close), beats);
  std::string answer = fmt::format("The best split is {} ({})", describe(best), format_estimate(best.time));
  if (close.size() > 1) {
    answer = fmt::format("The best split is somewhere from {}% to {}, whose times are {}, at {}",
                         percent_of(*close.front()), describe(*close.back()), describe_tie(close),
                         format_estimate(best.time));
  }
  if (!ends.empty())
    answer +=
        fmt::format(", which is {} as fast as {}",
                    format_factor(fraction(ends[0]->time.median, best.time.median)), describe(*ends[0]));
  return {&best, answer + "."};
}

StudyResult conclude_split(const Study& /*study*/, const std::vector<Measured>& measured) {
  Series series;
  for (const Measured& point : measured) {
    if (point.plan->shares.size() == 2) series.push_back(&point);
  }
  if (series.empty()) return {};
  std::ranges::sort(series, {}, [](const Measured* point) { return percent_of(*point); });
  std::vector<SplitPoint> splits(series.size());
  std::ranges::transform(series, splits.begin(), as_split_point);
  const Choice choice = choose(series, splits);
  const DeviceInfo& first = choice.best->plan->shares[0].device;
  const DeviceInfo& other = choice.best->plan->shares[1].device;
  const std::string first_name = choice.best->name_of(first);
  const std::string other_name = choice.best->name_of(other);

  StudyResult result{.answer = choice.answer, .x_unit = "percent", .splits = splits};
  Table table{fmt::format("The share of {}, with the rest on {}", first_name, other_name),
              {"split", "time", "against the marked one"},
              {},
              "rrl"};
  Curve curve{"with the rest on " + other_name};
  const bool is_clear = std::ranges::all_of(series, [&](const Measured* point) {
    return point == choice.best || beats_clearly(choice.best, point);
  });
  Curve mark{is_clear ? "best" : "not clearly beaten", 0, Curve::Style::mark};
  result.key_figures = {{is_clear ? "The best split" : "No split clearly beats", describe(*choice.best),
                         format_estimate(choice.best->time)}};
  for (const Measured* point : series) {
    const std::string percent = std::to_string(percent_of(*point)) + "%";
    const bool is_best = point == choice.best;
    result.points.push_back(
        {first.id + " + " + other.id, percent_of(*point), percent, point->time, {{"best", is_best}}});
    curve.dots.push_back(time_dot(static_cast<double>(percent_of(*point)), *point, percent));
    if (is_best) mark.dots.push_back(curve.dots.back());
    std::string verdict = is_best ? mark.name : describe_difference(point->time, choice.best->time);
    if (beats_clearly(choice.best, point))
      verdict = format_factor(fraction(point->time.median, choice.best->time.median)) + " slower";
    if (!is_best && !is_split(*point->plan))
      result.key_figures.push_back({describe(*point), format_estimate(point->time), verdict});
    table.rows.push_back({{percent, point->typical}, time_cell(*point), {verdict, point->typical}});
  }
  // On a plain axis, a slow device's end would flatten the part that matters.
  const auto [least, most] = std::ranges::minmax(curve.dots, {}, &Dot::y);
  result.views.push_back({"Split",
                          {{"Time against split",
                            {"share of " + first_name, Axis::Unit::percent},
                            time_axis("time", most.y > 10 * least.y),
                            {curve, mark}}}});
  result.tables.push_back(std::move(table));
  if (first.is_processor() && other.is_processor())
    result.notes.emplace_back("These two share one processor, so they compete for its cores.");
  return result;
}

}  // namespace

const Kind split{"Which split is fastest?", 8 * second, explore_split, conclude_split};

}  // namespace cltare::studies
