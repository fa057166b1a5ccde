// Adding a device made the job slower.
#include <fmt/core.h>

#include <algorithm>

#include "core/analysis/findings/rules.h"
#include "core/job/description.h"
#include "core/model/text.h"

namespace cltare::rules {
namespace {

/// How many times more it would upload with all the rows. Every device gets all of a multiply's B.
double growth_of_upload(const Plan& plan, const Share& share) {
  const double growth = fraction(plan.shape.m, share.rows) * static_cast<double>(plan.batch);
  if (facts_of(plan).is_vector || plan.batch > 1) return growth;
  const auto n = static_cast<double>(plan.shape.n);
  return (static_cast<double>(plan.shape.m) + n) / (static_cast<double>(share.rows) + n);
}

/// It errs on the long side, since it scales fixed costs and contention too.
double time_alone(const SteadyRun& run, DeviceIndex device) {
  using enum Category;
  const Share& share = run.plan.shares[device];
  const Budget& budget = run.steady.window.devices[device];
  const Nanos fixed = budget[launch] + budget[sync] + budget[host];
  const double growth = fraction(run.plan.shape.m, share.rows) * static_cast<double>(run.plan.batch);
  return static_cast<double>(fixed) +
         static_cast<double>(budget[upload]) * growth_of_upload(run.plan, share) +
         static_cast<double>(run.busy_time(device) - fixed - budget[upload]) * growth;
}

void estimate(const SteadyRun& run, Findings& findings) {
  const Nanos wall = run.steady.spread.median;
  // Against the quicker iterations, so that noise raises nothing.
  double least = 0.9 * static_cast<double>(run.steady.spread.lower_quartile);
  const Share* best = nullptr;
  for (DeviceIndex device = 0; device < run.plan.shares.size(); ++device) {
    if (run.plan.shares[device].rows <= 0 || run.busy_time(device) == 0) continue;
    if (const double alone = time_alone(run, device); alone > 0 && alone < least) {
      least = alone;
      best = &run.plan.shares[device];
    }
  }
  if (best == nullptr) return;
  const auto alone = static_cast<Nanos>(least);
  findings.push_back(
      {"split-slower", Finding::Kind::steady, run.over_all_iterations(wall - alone),
       fmt::format("This split takes {}. Going by its time for {}, {} alone would take about {}.",
                   format_duration(wall), format_rows(run.plan, best->rows), label(best->device),
                   format_duration(alone)),
       fmt::format("Use {} alone, or let the auto split measure whether a smaller share for the rest helps.",
                   label(best->device)),
       run.steady.window.span});
}

void report_trials(const SteadyRun& run, const SplitChoice& choice, Findings& findings) {
  const auto chosen = std::ranges::find_if(run.plan.shares, &Share::has_rows);
  const Nanos alone = best_trial_time(choice, false).value_or(0);
  const Nanos split = best_trial_time(choice, true).value_or(0);
  if (chosen == run.plan.shares.end() || alone == 0 || fraction(split, alone) < 1.05) return;
  findings.push_back(
      {"split-slower", Finding::Kind::steady, 0,
       fmt::format(
           "Adding a device made the job slower: {} alone took {}, and the best split that was tried {}.",
           label(chosen->device), format_duration(alone), format_duration(split)),
       fmt::format("Use {} alone for this job, as the iterations here did.", label(chosen->device)),
       run.steady.window.span});
}

}  // namespace

void split_slower(const SteadyRun& run, Findings& findings) {
  const auto& choice = run.trace.split_choice;
  if (choice && !is_split(run.plan)) report_trials(run, *choice, findings);
  if (!choice && is_split(run.plan)) estimate(run, findings);
}

}  // namespace cltare::rules
