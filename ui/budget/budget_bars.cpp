#include "ui/budget/budget_bars.h"

#include "core/model/text.h"
#include "core/report/answer.h"
#include "core/report/summary.h"

namespace cltare {
namespace {

constexpr double widest_sliver = 0.03;

Nanos time_of(const Budget& budget, const Segment& kind) {
  const Nanos inferred = budget.inferred(kind.category);
  return kind.inferred ? inferred : budget[kind.category] - inferred;
}

std::vector<Bar> device_bars(const Recording& recording, const Budgets& budgets) {
  std::vector<Bar> bars;
  // A job's overall budget is its last device's, but a program's is that of all devices together.
  if (recording.job() == nullptr) bars.push_back({"Program", budgets.overall});
  if (recording.job() == nullptr && recording.devices.size() < 2) return bars;
  for (DeviceIndex device = 0; device < recording.devices.size(); ++device) {
    bars.push_back(
        {recording.device_name(device), budgets.devices[device], "", full_label(recording.devices[device])});
  }
  return bars;
}

std::vector<Bar> job_bars(const Recording& recording, const Plan& plan, const Budgets& budgets) {
  std::vector<Bar> bars = device_bars(recording, budgets);
  for (DeviceIndex device = 0; device < bars.size(); ++device) {
    if (!plan.shares[device].has_rows()) bars[device].tag = "unused";
    if (!is_split(plan) || device != budgets.last_device) continue;
    // In a mean, the devices can take turns at being last, and then each of them has waited.
    const Budget& budget = budgets.devices[device];
    bars[device].tag =
        fraction(budget[Category::idle], budget.wall()) < widest_sliver ? "last" : "mostly last";
  }
  return bars;
}

BarGroup first_result_bars(const Shown& shown) {
  const Recording& recording = shown.first->recording;
  const Analysis& analysis = shown.first->analysis;
  if (recording.job() == nullptr || analysis.total.overall.wall() == 0) return {"First result"};
  if (!analysis.first)
    return {shown.is_running ? "So far" : "Unfinished", device_bars(recording, analysis.total)};
  const Plan plan = first_plan(recording);
  const Plan* later = shown.current->recording.job();
  const bool has_own_split =
      plan.shares.size() == 2 && later != nullptr && later->shares[0].rows != plan.shares[0].rows;
  return {
      "First result" + (has_own_split ? ", with " + describe_split(recording, plan.shares[0].percent) : ""),
      job_bars(recording, plan, *analysis.first)};
}

BarGroup later_bars(const Snapshot& run) {
  BarGroup group{later_caption(run.recording)};
  const Plan* plan = run.recording.job();
  if (!run.analysis.steady || plan == nullptr) return group;
  group.bars = job_bars(run.recording, *plan, run.analysis.steady->typical);
  const auto& tuned = run.analysis.tuned;
  for (DeviceIndex device = 0; tuned && device < plan->shares.size(); ++device) {
    if (!plan->shares[device].runs_kernels()) continue;
    group.bars.push_back(
        {group.bars[device].name, tuned->typical.devices[device], "tuned kernel", group.bars[device].tip});
  }
  return group;
}

}  // namespace

std::vector<BarGroup> bars_of_run(const Shown& shown) {
  const Snapshot& run = *shown.current;
  if (!run.is_program()) return {first_result_bars(shown), later_bars(run)};
  std::vector<BarGroup> groups{
      {shown.is_running ? "So far" : "From start to end", device_bars(run.recording, run.analysis.total)}};
  if (const Loop* loop = run.analysis.main_loop())
    groups.push_back({"Each later iteration", device_bars(run.recording, loop->later.typical)});
  return groups;
}

BarGroup selection_bars(const Snapshot& run, const Budgets& budgets) {
  if (budgets.overall.wall() == 0) return {"Nothing in the selection is timed. Select more, or press Esc."};
  return {(run.is_program() ? "The selection: " : "Timed part of the selection: ") +
              format_duration(budgets.overall.wall()),
          device_bars(run.recording, budgets)};
}

std::vector<BarGroup> comparison_bars(const Snapshot& before, const Snapshot& after) {
  const auto bar = [](const char* name, const Snapshot& run, const Budgets& budgets) {
    const Recording& recording = run.recording;
    if (recording.job() == nullptr || recording.devices.size() != 2) return Bar{name, budgets.overall};
    const bool is_first = run.analysis.first && &budgets == &*run.analysis.first;
    return Bar{name, budgets.overall,
               describe_split(recording, first_share(is_first ? first_plan(recording) : *recording.job()))};
  };
  const auto pair = [&](const std::string& title, const Budgets& earlier, const Budgets& later) {
    return BarGroup{title, {bar("Before", before, earlier), bar("After", after, later)}};
  };
  const Analysis& a = before.analysis;
  const Analysis& b = after.analysis;
  if (a.has_main_loop && b.has_main_loop)
    return {pair("From start to end", a.total, b.total),
            pair("Each later iteration", a.iterations()->typical, b.iterations()->typical)};
  if (!a.first || !b.first || !a.steady || !b.steady) return {pair("From start to end", a.total, b.total)};
  return {pair("First result", *a.first, *b.first),
          pair("Each later iteration, as the mean of the middle half", a.steady->typical, b.steady->typical)};
}

std::string BarPart::name() const {
  return is_other_overhead() ? "other overhead" : segment_name(kinds[0].category, kinds[0].inferred);
}

Nanos BarPart::time_in(const Budget& budget) const {
  Nanos sum = 0;
  for (const Segment& kind : kinds) sum += time_of(budget, kind);
  return sum;
}

std::string BarPart::describe(const Budget& budget) const {
  std::vector<std::string> lines;
  for (const Segment& kind : kinds) {
    const Nanos time = time_of(budget, kind);
    if (time == 0) continue;
    lines.push_back(segment_name(kind.category, kind.inferred) + " " + format_duration(time) + " (" +
                    format_percent(fraction(time, budget.wall())) +
                    "): " + std::string(meaning(kind.category)));
  }
  return join(lines, "\n");
}

std::vector<BarPart> parts_of(const BarGroup& group, Scale scale) {
  Budget all;
  Nanos longest = 0;
  for (const Bar& bar : group.bars) {
    all += bar.budget;
    longest = std::max(longest, bar.budget.wall());
  }
  std::vector<BarPart> parts;
  BarPart other{{}, true};
  for (const Segment& kind : all.segments()) {
    const bool is_sliver = std::ranges::all_of(group.bars, [&](const Bar& bar) {
      return fraction(time_of(bar.budget, kind), scale == Scale::time ? longest : bar.budget.wall()) <
             widest_sliver;
    });
    if (is_sliver && is_overhead(kind.category)) {
      other.kinds.push_back(kind);
    } else {
      parts.push_back({{kind}, is_sliver});
    }
  }
  const auto is_waiting = [](const BarPart& part) { return part.kinds[0].category >= Category::wait; };
  if (!other.kinds.empty()) parts.insert(std::ranges::find_if(parts, is_waiting), other);
  return parts;
}

}  // namespace cltare
