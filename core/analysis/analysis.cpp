#include "core/analysis/analysis.h"

#include <algorithm>
#include <cmath>

#include "core/analysis/program/program_budget.h"
#include "core/job/description.h"

namespace cltare {
namespace {

void extend(Window& window, const Window& more) {
  window.overall += more.overall;
  for (std::size_t device = 0; device < more.devices.size(); ++device)
    window.devices[device] += more.devices[device];
  window.last_device = more.last_device;
  window.span = hull(window.span, more.span);
}

template <class Test>
Window window_where(const Analysis& analysis, Test is_included) {
  Window window{.devices = std::vector<Budget>(analysis.devices.size())};
  for (const Step& step : analysis.steps) {
    if (is_included(step.phase)) extend(window, window_of(analysis, step));
  }
  return window;
}

std::optional<Steady> find_steady(const Analysis& analysis, Phase phase) {
  const auto counts = [phase](const Step& step) { return step.is_finished(phase); };
  Steady steady;
  for (const Step& step : analysis.steps) {
    if (counts(step)) steady.walls.push_back(step.span.length());
  }
  if (steady.walls.empty()) return std::nullopt;
  steady.spread = spread_of(steady.walls);
  steady.window = window_of(analysis, *std::ranges::find_if(analysis.steps, [&](const Step& step) {
                              return counts(step) && step.span.length() == steady.spread.median;
                            }));
  return steady;
}

std::optional<Unprofiled> find_unprofiled(const std::vector<Step>& steps) {
  std::vector<Nanos> walls;
  std::vector<Nanos> extras;
  for (std::size_t index = 0; index + 1 < steps.size(); ++index) {
    if (steps[index].phase != Phase::unprofiled || !steps[index + 1].finished) continue;
    walls.push_back(steps[index].span.length());
    extras.push_back(steps[index + 1].span.length() - walls.back());
  }
  if (walls.empty()) return std::nullopt;
  // A sign test: by chance, half of the pairs would lean each way, give or take √n / 2.
  const auto pairs = static_cast<double>(extras.size());
  const auto slower =
      static_cast<double>(std::ranges::count_if(extras, [](Nanos extra) { return extra > 0; }));
  const bool is_real = slower - pairs / 2 > 2.5 * std::sqrt(pairs) / 2;
  return Unprofiled{walls, spread_of(walls),
                    is_real ? std::optional(spread_of(extras).median) : std::nullopt};
}

/// In 10⁹ a second.
std::optional<double> rate(double amount, Nanos time) {
  if (time <= 0 || amount <= 0) return std::nullopt;
  return amount / static_cast<double>(time);
}

std::optional<double> compute_rate(const Plan& plan, const Analysis& analysis, DeviceIndex device,
                                   double amount_a_row) {
  if (!analysis.steady) return std::nullopt;
  return rate(amount_a_row * static_cast<double>(plan.shares[device].rows),
              analysis.steady->window.devices[device][Category::compute]);
}

void analyse_job(const Trace& trace, Analysis& analysis) {
  std::vector<DeviceLog> logs = make_device_logs(trace);
  for (DeviceLog& log : logs) {
    std::vector<CallPart> parts = classify_calls(trace, log);
    Slices slices = resolve_device(log, parts);
    analysis.devices.push_back({std::move(log), std::move(parts), std::move(slices)});
  }

  analysis.total = window_where(analysis, is_measured);
  if (std::ranges::find(analysis.steps, Phase::verify, &Step::phase) != analysis.steps.end()) {
    analysis.first = window_where(analysis, [](Phase phase) { return phase == Phase::first; });
  }
  analysis.steady = find_steady(analysis, Phase::iteration);
  analysis.tuned = find_steady(analysis, Phase::tuned);
  analysis.unprofiled = find_unprofiled(analysis.steps);
}

}  // namespace

Nanos origin_of(const Analysis& analysis) {
  return analysis.steps.empty() ? 0 : analysis.steps.front().span.begin;
}

std::string command_name(const Trace& trace, const Command& command) {
  const std::string name(trace.name(command.name));
  return command.kind == CommandKind::kernel
             ? name
             : std::string(word(command.kind)) + (name.empty() ? "" : " " + name);
}

Window window_of(const Analysis& analysis, const Step& step) {
  Window window{.devices = std::vector<Budget>(analysis.devices.size()),
                .last_device = step.last_device,
                .span = step.span};
  for (const Stint& stint : step.stints) {
    Budget& budget = window.devices[stint.device];
    budget.add(Category::host, stint.span.begin - step.span.begin);
    budget.add(analysis.devices[stint.device].slices, stint.span, Category::host);
  }
  if (step.last_device != no_device) window.overall = window.devices[step.last_device];
  window.overall.add(Category::host, step.span.length() - window.overall.wall());
  for (Budget& budget : window.devices) budget.add(Category::idle, step.span.length() - budget.wall());
  return window;
}

Window window_within(const Analysis& analysis, Interval range) {
  Window window{.devices = std::vector<Budget>(analysis.devices.size())};
  if (analysis.program) {
    window.span = overlap(range, analysis.total.span);
    const bool has_one = analysis.devices.size() == 1;
    window.overall.add(has_one ? analysis.devices[0].slices : analysis.program->slices, window.span,
                       Category::host);
    for (std::size_t device = 0; device < window.devices.size(); ++device)
      window.devices[device].add(analysis.devices[device].slices, window.span, Category::host);
    return window;
  }
  for (Step step : analysis.steps) {
    step.span = overlap(step.span, range);
    if (step.span.empty() || !is_measured(step.phase)) continue;
    // A stint outside the range becomes an empty one at that edge.
    for (Stint& stint : step.stints) {
      stint.span = {std::clamp(stint.span.begin, step.span.begin, step.span.end),
                    std::clamp(stint.span.end, step.span.begin, step.span.end)};
    }
    extend(window, window_of(analysis, step));
  }
  return window;
}

std::launch policy_for(const Trace& trace) {
  // While a program runs, the cores are its own.
  return trace.outcome && trace.events() > 100'000 ? std::launch::async : std::launch::deferred;
}

Analysis analyse(const Trace& trace) {
  Analysis analysis{.steps = find_steps(trace)};
  if (trace.program() != nullptr) {
    analyse_program(trace, analysis);
  } else {
    analyse_job(trace, analysis);
  }
  const auto is_no_trial = [&](Nanos time) {
    const Step* step = step_at(analysis.steps, time);
    return step == nullptr || step->phase != Phase::trial;
  };
  const CallFilter counts = trace.plan().is_split_auto ? is_no_trial : CallFilter{};
  auto calls = std::async(policy_for(trace), [&] { return total_calls(trace, analysis, counts); });
  analysis.kernels = total_kernels(trace, analysis, counts);
  analysis.findings = find_findings(trace, analysis);
  analysis.calls = calls.get();
  return analysis;
}

Nanos hidden_copy_time(const DeviceAnalysis& device, Interval span) {
  Nanos hidden = 0;
  for (const PlacedCommand& command : device.log.commands) {
    const Category category = category_of(command.record->kind);
    const Interval running = overlap(command.running(), span);
    if (running.empty() || (category != Category::upload && category != Category::download)) continue;
    Budget meanwhile;
    meanwhile.add(device.slices, running, Category::host);
    hidden = bounded_sum(hidden, meanwhile[Category::compute]);
  }
  return hidden;
}

std::optional<Nanos> best_trial_time(const SplitChoice& choice, bool of_splits) {
  std::vector<std::pair<bool, Nanos>> ranks;
  for (const SplitTrial& trial : choice.trials) {
    if ((trial.split.devices_used() > 1) == of_splits)
      ranks.emplace_back(trial.walls.size() < 2, spread_of(trial.walls).median);
  }
  return ranks.empty() ? std::nullopt : std::optional(std::ranges::min(ranks).second);
}

std::optional<double> job_gflops(const Plan& plan, const Steady& steady) {
  const double rows = static_cast<double>(plan.shape.m) * static_cast<double>(plan.batch);
  return rate(row_cost_of(plan).flops * rows, steady.spread.median);
}

std::optional<double> compute_gflops(const Plan& plan, const Analysis& analysis, DeviceIndex device) {
  return compute_rate(plan, analysis, device, row_cost_of(plan).flops);
}

std::optional<double> compute_gbps(const Plan& plan, const Analysis& analysis, DeviceIndex device) {
  return compute_rate(plan, analysis, device,
                      row_cost_of(plan).elements * static_cast<double>(element_bytes(plan.precision)));
}

}  // namespace cltare
