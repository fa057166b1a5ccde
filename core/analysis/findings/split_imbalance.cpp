#include <fmt/core.h>

#include "core/analysis/findings/rules.h"
#include "core/job/description.h"
#include "core/model/text.h"

namespace cltare::rules {
namespace {

/// The median over all iterations, since one iteration's wait can be chance.
Nanos usual_wait(const Analysis& analysis, DeviceIndex device) {
  std::vector<Nanos> waits;
  for (const Step& step : analysis.steps) {
    for (const Stint& stint : step.stints) {
      if (step.is_finished(Phase::iteration) && stint.device == device)
        waits.push_back(step.span.end - stint.span.end);
    }
  }
  return spread_of(waits).median;
}

std::string advice_for(const SteadyRun& run, DeviceIndex waiter, DeviceIndex last) {
  const std::vector<Share>& shares = run.plan.shares;
  if (shares.size() != 2)
    return fmt::format("Move rows from {} to {}.", label(shares[last].device), label(shares[waiter].device));
  // As if time were proportional to rows. Fixed costs put the best split further the same way.
  const auto speed = [&](DeviceIndex device) { return fraction(shares[device].rows, run.busy_time(device)); };
  return fmt::format("Give {} more rows, which is to the {} on the slider: try a split of about {}.",
                     label(shares[waiter].device), waiter == 0 ? "right" : "left",
                     format_fixed(100 * speed(0) / (speed(0) + speed(1)), 0));
}

}  // namespace

void split_imbalance(const SteadyRun& run, Findings& findings) {
  const Window& window = run.steady.window;
  DeviceIndex waiter = window.last_device;
  if (waiter == no_device) return;
  for (DeviceIndex device = 0; device < window.devices.size(); ++device) {
    if (run.busy_time(device) > 0 && run.busy_time(device) < run.busy_time(waiter)) waiter = device;
  }
  const Nanos wall = window.overall.wall();
  const Nanos wait = window.devices[waiter][Category::idle];
  if (std::min(wait, usual_wait(run.analysis, waiter)) < std::max(wall / 6, 100 * microsecond)) return;
  std::string advice = advice_for(run, waiter, window.last_device);
  if (std::ranges::find(findings, "split-slower", &Finding::id) != findings.end())
    advice += " With fixed costs, one device alone may be faster still.";
  findings.push_back(
      {"split-imbalance", Finding::Kind::steady, run.over_all_iterations(wait),
       fmt::format("{} finishes its {} in {}, and then waits {} ({} of each iteration) for {}.",
                   label(run.plan.shares[waiter].device), format_rows(run.plan, run.plan.shares[waiter].rows),
                   format_duration(wall - wait), format_duration(wait), format_percent(fraction(wait, wall)),
                   label(run.plan.shares[window.last_device].device)),
       advice, window.span});
}

}  // namespace cltare::rules
