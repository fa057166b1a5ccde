// Each device against the plain CPU, as the size grows, and as a batch of small multiplies does.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/model/text.h"
#include "core/study/kinds.h"
#include "core/workload/description.h"

namespace cltare::studies {
namespace {

constexpr std::int64_t batched_size = 16;

bool sweeps_batches(const StudyInfo& info) {
  return !facts_of(info.job).is_vector && info.job.batch == 1 && info.job.kernel != Kernel::file &&
         (info.largest == 0 || info.largest >= batched_size);
}

/// Each has about three times the work of the one before, or more while the work is nothing beside a launch.
std::vector<std::int64_t> sizes_of(const StudyInfo& info) {
  const bool is_vector = facts_of(info.job).is_vector;
  const std::int64_t usual_end = is_vector ? 1 << 26 : 4096;
  const std::int64_t end = info.largest > 0 ? info.largest : usual_end;
  std::vector<std::int64_t> sizes;
  for (std::int64_t size = is_vector ? 4 : 2; size < end; size *= is_vector && size < 1 << 14 ? 4 : 2) {
    sizes.push_back(size);
    if (!is_vector && size >= 16 && size * 3 / 2 < end) sizes.push_back(size * 3 / 2);
  }
  sizes.push_back(end);
  return sizes;
}

Plan sized(Plan job, std::int64_t size) {
  job.shape = facts_of(job).is_vector ? Shape{size, 1, 1} : Shape{size, size, size};
  job.cold = true;
  return job;
}

/// Takes `jobs` in order on every device, until the device has no room or one takes longer than `longest`.
void sweep(Bench& bench, const std::vector<Plan>& jobs, Nanos longest) {
  std::vector<DeviceInfo> devices = bench.info().devices;
  for (const Plan& job : jobs) {
    std::vector<DeviceInfo> going_on;
    for (const DeviceInfo& device : devices) {
      Plan plan = alone(job, device);
      // Only a device that can't even begin has an error to show.
      if (!bench.can_run(plan) && (&job != jobs.data() || job.shape.m == batched_size)) continue;
      const auto time = bench.measure(plan);
      if (time && *time <= longest) going_on.push_back(device);
      if (!time || device.type == DeviceType::host || plan.transfer == Transfer::resident) continue;
      plan.transfer = Transfer::resident;
      bench.measure(plan);
    }
    devices = std::move(going_on);
  }
}

void explore_size(Bench& bench) {
  const StudyInfo& info = bench.info();
  constexpr Nanos longest = 25 * millisecond;
  std::vector<Plan> jobs;
  for (const std::int64_t size : sizes_of(info)) {
    // Past this, no memory holds the batch, and its count of elements could overflow.
    if (info.job.batch == 1 || size * size <= largest_side * largest_side / info.job.batch)
      jobs.push_back(sized(info.job, size));
  }
  sweep(bench, jobs, info.largest > 0 ? latest_time : longest);
  if (!sweeps_batches(info)) return;
  jobs.clear();
  for (std::int64_t batch = 4; batch <= 16'384; batch *= 4)
    jobs.emplace_back(sized(info.job, batched_size)).batch = batch;
  sweep(bench, jobs, longest);
}

/// One device's points by x, in one transfer mode.
using Line = std::map<std::int64_t, const Measured*>;

struct Lines {
  const DeviceInfo* device = nullptr;
  std::string name;
  Line transferred;  ///< With transfers, which the plain CPU never needs.
  Line resident;
};

/// All devices against size, or against the batch's count.
struct Sweep {
  std::vector<Lines> devices;
  Line host;
};

Sweep sweep_of(const Study& study, const std::vector<Measured>& measured, bool by_batch) {
  Sweep all;
  for (const DeviceInfo& device : study.info.devices) {
    Lines lines{&device, short_name(device, study.info.devices)};
    for (const Measured* point : series_of(measured, device)) {
      const Plan& plan = *point->plan;
      if (by_batch ? plan.shape.m != batched_size : plan.batch != study.info.job.batch) continue;
      const bool is_resident = plan.transfer == Transfer::resident && device.type != DeviceType::host;
      (is_resident ? lines.resident : lines.transferred)[by_batch ? plan.batch : plan.shape.m] = point;
    }
    if (device.type == DeviceType::host) all.host = lines.transferred;
    all.devices.push_back(std::move(lines));
  }
  return all;
}

struct Verdict {
  std::optional<std::int64_t> break_even;  ///< The first clear win after the last clear loss.
  std::optional<std::int64_t> level_from;  ///< The first of the ties before that win, or the win itself.
  std::optional<std::int64_t> last_win;
  std::int64_t end = 0;  ///< The largest x that both have.
};

Verdict compare(const Line& line, const Line& host) {
  Verdict verdict;
  for (const auto& [x, point] : line) {
    const auto baseline = host.find(x);
    if (baseline == host.end()) continue;
    verdict.end = x;
    if (!verdict.break_even) {
      const bool seems_slower = point->time.low > baseline->second->time.high;
      verdict.level_from = seems_slower ? std::nullopt : std::optional(verdict.level_from.value_or(x));
    }
    if (is_clearly_faster(baseline->second->time, point->time)) verdict = {.end = x};
    if (!is_clearly_faster(point->time, baseline->second->time)) continue;
    verdict.break_even = verdict.break_even.value_or(x);
    verdict.last_win = x;
  }
  return verdict;
}

/// What its cold first result took beyond a later one. None unless the line begins with a cold run.
std::optional<Nanos> cold_cost(const Line& line) {
  if (line.empty()) return std::nullopt;
  const Measured& smallest = *line.begin()->second;
  if (!smallest.plan->cold) return std::nullopt;
  return smallest.trials.front()->first.wall() - smallest.time.median;
}

/// `line` is one of `lines`, and breaks even.
std::string describe_payback(const Lines& lines, const Line& line, const Line& host) {
  const Verdict verdict = compare(line, host);
  const auto cost = cold_cost(lines.transferred.empty() ? lines.resident : lines.transferred);
  if (!cost) return "";
  const auto runs_at = [&](std::int64_t size) {
    const double runs = fraction(*cost - cold_cost(host).value_or(0),
                                 host.at(size)->time.median - line.at(size)->time.median);
    return fmt::format("{} at size {}", format_count(std::llround(std::max(std::ceil(runs), 1.0)), "run"),
                       size);
  };
  const std::string larger =
      verdict.last_win != verdict.break_even ? " or " + runs_at(*verdict.last_win) : "";
  return fmt::format(" and pays back its {} cold start in {}{}", format_duration(*cost),
                     runs_at(*verdict.break_even), larger);
}

/// "256", or "128 to 256" where the smaller ones are within the noise.
std::string break_even_of(const Verdict& verdict) {
  const std::string last = std::to_string(*verdict.break_even);
  return verdict.level_from == verdict.break_even ? last : fmt::format("{} to {}", *verdict.level_from, last);
}

/// " at size 256 (96 with data resident)". `where` goes before the number.
std::string describe_break_even(const Verdict& transferred, const Verdict& resident, std::string_view where) {
  if (!transferred.break_even) {
    return fmt::format(" {} {}{} with data resident", where, break_even_of(resident),
                       transferred.end > 0 ? " but only" : "");
  }
  return fmt::format(" {} {}{}", where, break_even_of(transferred),
                     resident.break_even ? " (" + break_even_of(resident) + " with data resident)" : "");
}

std::string describe_batching(const Lines& lines, const Line& host) {
  const Verdict transferred = compare(lines.transferred, host);
  const Verdict resident = compare(lines.resident, host);
  const std::int64_t end = std::max(transferred.end, resident.end);
  if (end <= 1) return "";
  if (!transferred.break_even && !resident.break_even)
    return fmt::format(", while for {0}×{0} multiplies no batch up to {1} is enough", batched_size, end);
  return fmt::format(", while {0}×{0} multiplies break even", batched_size) +
         describe_break_even(transferred, resident, "in a batch of");
}

std::string describe_device(const Sweep& sizes, const Sweep& batches, std::size_t index) {
  const Lines& lines = sizes.devices[index];
  const Verdict transferred = compare(lines.transferred, sizes.host);
  const Verdict resident = compare(lines.resident, sizes.host);
  const std::int64_t end = std::max(transferred.end, resident.end);
  std::string text = lines.name;
  if (end == 0) return text + " can't be compared, since it or the plain CPU has no result";
  if (transferred.break_even || resident.break_even) {
    text += " breaks even with the plain CPU" + describe_break_even(transferred, resident, "at size") +
            describe_payback(lines, transferred.break_even ? lines.transferred : lines.resident, sizes.host);
  } else {
    text += fmt::format(" has no clear break-even with the plain CPU at any size up to {}{}", end,
                        resident.end > 0 ? ", even with data resident" : "");
  }
  return text + (batches.devices.empty() ? "" : describe_batching(batches.devices[index], batches.host));
}

/// `what` goes before the number, such as "size".
void add_figure(const std::string& caption, const std::string& what, const Lines& lines, const Line& host,
                std::vector<KeyFigure>& figures) {
  const Verdict transferred = compare(lines.transferred, host);
  const Verdict resident = compare(lines.resident, host);
  const bool has_transfers = transferred.end > 1;
  const Verdict& main = has_transfers ? transferred : resident;
  if (main.end <= 1) return;
  std::vector<std::string> details;
  if (!main.break_even) details.push_back(fmt::format("tried up to {} {}", what, main.end));
  if (!has_transfers) {
    details.emplace_back("with the data on the device");
  } else if (resident.break_even) {
    details.push_back(fmt::format("without transfers, faster from {} {}", what, *resident.break_even));
  }
  figures.push_back(
      {caption, main.break_even ? fmt::format("Faster from {} {}", what, *main.break_even) : "Never faster",
       join(details, "; ")});
}

/// `what` is "size" or "batch".
Chart chart_of(const Sweep& sweep, const std::string& title, const std::string& what) {
  Chart chart{title, {what, Axis::Unit::plain, true}, time_axis("end-to-end time", true)};
  Curve marks{"clearly past break-even", 0, Curve::Style::mark};
  const auto add = [&](const Line& line, Curve curve) {
    const auto break_even = compare(line, sweep.host).break_even;
    for (const auto& [x, point] : line) {
      curve.dots.push_back(time_dot(static_cast<double>(x), *point, fmt::format("{} {}", what, x)));
      if (x == break_even) marks.dots.push_back(curve.dots.back());
    }
    if (!line.empty()) chart.curves.push_back(std::move(curve));
  };
  for (std::size_t colour = 0; colour < sweep.devices.size(); ++colour) {
    const Lines& lines = sweep.devices[colour];
    add(lines.transferred, {lines.name, colour});
    add(lines.resident, {(lines.transferred.empty() ? lines.name + " " : "") + "with data resident", colour,
                         Curve::Style::dashed});
  }
  if (!marks.dots.empty()) chart.curves.push_back(std::move(marks));
  return chart;
}

void add_points(const Sweep& sweep, const std::string& what, std::vector<Point>& points) {
  for (const Lines& lines : sweep.devices) {
    for (const Line* line : {&lines.transferred, &lines.resident}) {
      const std::string series = lines.device->id + (line == &lines.resident ? " resident" : "");
      const auto break_even = compare(*line, sweep.host).break_even;
      for (const auto& [x, point] : *line) {
        points.push_back(
            {series, x, fmt::format("{} {}", what, x), point->time, {{"break_even", x == break_even}}});
      }
    }
  }
}

std::vector<Cell> row_of(const Lines& lines, const Line& host, std::int64_t x) {
  const auto baseline = host.find(x);
  std::vector<Cell> cells{{std::to_string(x)},
                          baseline != host.end() ? time_cell(*baseline->second) : Cell{}};
  for (const Line* line : {&lines.transferred, &lines.resident}) {
    const auto found = line->find(x);
    cells.push_back(found != line->end() ? time_cell(*found->second) : Cell{});
    cells.emplace_back();
    if (found == line->end() || baseline == host.end()) continue;
    cells.back().text = describe_difference(found->second->time, baseline->second->time);
  }
  return cells;
}

void add_tables(const Sweep& sweep, const std::string& title, const std::string& what,
                std::vector<Table>& tables) {
  for (const Lines& lines : sweep.devices) {
    if (lines.device->type == DeviceType::host) continue;
    Table table{lines.name + title, {what, "plain CPU", "with transfers", "", "data resident", ""}};
    for (const auto& entry : lines.transferred.empty() ? lines.resident : lines.transferred)
      table.rows.push_back(row_of(lines, sweep.host, entry.first));
    if (!table.rows.empty()) tables.push_back(std::move(table));
  }
}

StudyResult conclude_size(const Study& study, const std::vector<Measured>& measured) {
  const Sweep sizes = sweep_of(study, measured, false);
  const Sweep batches = sweeps_batches(study.info) ? sweep_of(study, measured, true) : Sweep{};
  StudyResult result{.x_unit = "size"};
  add_points(sizes, "size", result.points);
  add_tables(sizes, "", "size", result.tables);
  result.views.push_back({"Size", {chart_of(sizes, "Time against size", "size")}});
  if (!batches.devices.empty()) {
    const std::string batched = fmt::format("{0}×{0} multiplies in one launch", batched_size);
    add_points(batches, "batch", result.batch_points);
    add_tables(batches, ": " + batched, "batch", result.tables);
    result.views.back().charts.push_back(chart_of(batches, batched, "batch"));
  }
  std::vector<std::string> clauses;
  for (std::size_t index = 0; index < sizes.devices.size(); ++index) {
    const Lines& lines = sizes.devices[index];
    if (lines.device->type == DeviceType::host) continue;
    clauses.push_back(describe_device(sizes, batches, index));
    add_figure(lines.name + " against the plain CPU", "size", lines, sizes.host, result.key_figures);
    if (batches.devices.empty()) continue;
    add_figure(fmt::format("Batches of {0}×{0} multiplies on {1}", batched_size, lines.name), "batch",
               batches.devices[index], batches.host, result.key_figures);
  }
  result.answer = sentence_of(clauses);
  return result;
}

}  // namespace

const Kind size{"Is this device worth it?", 12 * second, explore_size, conclude_size};

}  // namespace cltare::studies
