#include "ui/budget/budget_bars.h"

#include "core/model/text.h"
#include "core/report/summary.h"

namespace cltare {
namespace {

/// ", split 70% / 30%".
std::string split_text(const Plan& plan) {
  std::vector<std::string> shares;
  shares.reserve(plan.shares.size());
  for (const Share& share : plan.shares) shares.push_back(format_share(share.percent));
  return shares.size() > 1 ? ", split " + join(shares, " / ") : "";
}

/// `whole` names the top bar.
BarGroup bars_of(const std::string& title, const char* whole, const std::vector<DeviceInfo>& devices,
                 const Budgets& budgets) {
  const Budget& overall = budgets.overall;
  const auto part = [&](Nanos time) {
    return format_duration(time) + " (" + format_percent(fraction(time, overall.wall())) + ")";
  };
  // Until a device has given its timestamps, its compute is not known to be zero.
  const Category work =
      overall[Category::wait] > overall[Category::compute] ? Category::wait : Category::compute;
  BarGroup group{
      title + ": " + format_duration(overall.wall()),
      std::string(word(work)) + " " + part(overall[work]) + ", overhead " + part(overall.overhead()),
      {{whole, overall}}};
  for (std::size_t device = 0; devices.size() > 1 && device < devices.size(); ++device)
    group.bars.push_back({label(devices[device]), budgets.devices[device]});
  return group;
}

BarGroup job_bars(const std::string& name, const Plan& plan, const Budgets& budgets) {
  return bars_of(name + split_text(plan), "Whole job", devices_of(plan), budgets);
}

BarGroup program_bars(const Shown& shown) {
  return bars_of(shown.is_running ? "The program so far" : "The program", "Whole run",
                 shown.current->recording.devices, shown.current->analysis.total);
}

}  // namespace

BarGroup first_run_bars(const Shown& shown) {
  if (shown.current->is_program()) return program_bars(shown);
  const Recording& recording = shown.first->recording;
  const Analysis& analysis = shown.first->analysis;
  if (recording.job() == nullptr || analysis.total.overall.wall() == 0)
    return {"First run", "Set-up and the first result."};
  const std::string name = "First run (" + std::string(word(recording.run->start)) + ")";
  if (analysis.first) return job_bars(name, first_plan(recording), *analysis.first);
  return job_bars(name + (shown.is_running ? " so far" : ", unfinished"), *recording.job(), analysis.total);
}

BarGroup selection_bars(const Snapshot& run, const Budgets& budgets) {
  if (budgets.overall.wall() == 0) return {"Selection", "Nothing in it is timed. Select more, or press Esc."};
  return bars_of(run.is_program() ? "Selection" : "Timed part of the selection", "Selection",
                 run.recording.devices, budgets);
}

std::pair<BarGroup, BarGroup> comparison_bars(const Snapshot& before, const Snapshot& after) {
  const auto pair = [](const std::string& title, const Budget& earlier, const Budget& later) {
    return BarGroup{
        title,
        format_duration(earlier.wall()) + " before, and " + format_duration(later.wall()) + " after",
        {{"Before", earlier}, {"After", later}},
        false};
  };
  const Analysis& a = before.analysis;
  const Analysis& b = after.analysis;
  if (!a.first || !b.first || !a.steady || !b.steady)
    return {pair("The program", a.total.overall, b.total.overall), {}};
  return {pair("First run", a.first->overall, b.first->overall),
          pair("Steady state", a.steady->budgets.overall, b.steady->budgets.overall)};
}

BarGroup steady_bars(const Shown& shown) {
  const Plan* job = shown.current->recording.job();
  const auto& steady = shown.current->analysis.steady;
  if (!steady || job == nullptr) {
    const bool has_none = shown.current->recording.complete();
    return {"Steady state", has_none ? "This job has no repeats." : "A typical later iteration."};
  }
  const Plan& plan = *job;
  BarGroup group = job_bars("Steady state", plan, steady->budgets);
  group.subtitle +=
      ", median of " + std::to_string(steady->spread.count) + (steady->spread.is_noisy() ? ", noisy" : "");
  const auto& tuned = shown.current->analysis.tuned;
  for (std::size_t device = 0; tuned && device < plan.shares.size(); ++device) {
    if (!plan.shares[device].runs_kernels()) continue;
    group.bars.push_back(
        {"Tuned kernel on " + label(plan.shares[device].device), tuned->budgets.devices[device]});
  }
  return group;
}

}  // namespace cltare
