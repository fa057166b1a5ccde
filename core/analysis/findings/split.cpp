// Work that is shared out badly, or better not shared at all.
#include "core/analysis/budgets/job_figures.h"
#include "core/analysis/findings/rules.h"
#include "core/workload/description.h"

namespace cltare::rules {
namespace {

/// An estimate must be under this share of the quicker iterations' time, so that noise raises nothing.
constexpr double most_estimated_share = 0.9;
/// Balancing must promise this share of the time alone, since it leaves out what the devices cost each other.
constexpr double most_balanced_share = 0.8;
constexpr double least_measured_slowdown = 1.05;
constexpr double least_waiting_share = 1.0 / 6;
constexpr Nanos least_wait = 100 * microsecond;

/// How long the device would take with all the rows. It errs on the long side, since it scales fixed costs
/// and contention too.
double estimate_alone(const JobIterations& run, DeviceIndex device) {
  using enum Category;
  const Plan& plan = run.plan;
  const std::int64_t rows = plan.shares[device].rows;
  const Budget& budget = run.steady.budgets.devices[device];
  const Nanos fixed = budget[launch] + budget[sync] + budget[host];
  const double growth = fraction(plan.shape.m, rows) * static_cast<double>(plan.batch);
  // Every device gets all of a single multiply's B, so its upload grows less.
  const auto n = static_cast<double>(plan.shape.n);
  const double upload_growth =
      facts_of(plan).is_vector || plan.batch > 1
          ? growth
          : (static_cast<double>(plan.shape.m) + n) / (static_cast<double>(rows) + n);
  // Of a capture it gets and gives all, whatever its share.
  if (plan.capture)
    return static_cast<double>(run.busy_time(device)) + static_cast<double>(budget[compute]) * (growth - 1);
  return static_cast<double>(fixed) + static_cast<double>(budget[upload]) * upload_growth +
         static_cast<double>(run.busy_time(device) - fixed - budget[upload]) * growth;
}

/// Whether moving rows to `quick` until both devices end together would clearly beat giving it all of them.
bool balance_beats_alone(const JobIterations& run, DeviceIndex quick) {
  const auto& shares = run.plan.shares;
  if (shares.size() != 2 || std::ranges::all_of(run.recording.devices, &DeviceInfo::is_processor))
    return false;
  const auto now = [&](DeviceIndex device) { return static_cast<double>(run.busy_time(device)); };
  const auto per_row = [&](DeviceIndex device) {
    return (estimate_alone(run, device) - now(device)) / static_cast<double>(shares[1 - device].rows);
  };
  const DeviceIndex slow = 1 - quick;
  const double moved_rows = (now(slow) - now(quick)) / (per_row(quick) + per_row(slow));
  return now(quick) + moved_rows * per_row(quick) < most_balanced_share * estimate_alone(run, quick);
}

std::optional<evidence::SplitSlower> estimated_faster_alone(const JobIterations& run) {
  if (run.recording.split_choice || !is_split(run.plan)) return std::nullopt;
  std::optional<evidence::SplitSlower> best;
  double least = most_estimated_share * static_cast<double>(run.steady.spread.lower_quartile);
  for (DeviceIndex device = 0; device < run.plan.shares.size(); ++device) {
    if (!run.plan.shares[device].has_rows() || run.busy_time(device) == 0) continue;
    if (const double alone = estimate_alone(run, device); alone > 0 && alone < least) {
      least = alone;
      best = {device, static_cast<Nanos>(alone), run.steady.typical.overall.wall()};
      best->is_balance_better = balance_beats_alone(run, device);
    }
  }
  return best;
}

/// The median over all iterations, since one iteration's wait can be chance.
Nanos usual_wait(const Profile& analysis, DeviceIndex device) {
  std::vector<Nanos> waits;
  for (const Region& region : analysis.regions) {
    for (const DeviceSpan& part : region.device_spans) {
      if (region.is_finished(Phase::iteration) && part.device == device)
        waits.push_back(region.span.end - part.span.end);
    }
  }
  return spread_of(waits).median;
}

void split_slower(const JobIterations& run, Findings& findings) {
  const Interval place = run.steady.budgets.span;
  if (const auto seen = estimated_faster_alone(run)) {
    const Nanos cost = run.over_all_iterations(seen->split - seen->alone);
    findings.push_back({.evidence = *seen,
                        .cost = cost,
                        .place = place,
                        .proposals = {{Remedy::one_device, {}, Basis::assumed}},
                        .saving = cost});
  }

  const auto& choice = run.recording.split_choice;
  const auto chosen = std::ranges::find_if(run.plan.shares, &Share::has_rows);
  if (!choice || is_split(run.plan) || chosen == run.plan.shares.end()) return;
  const evidence::SplitSlower seen{static_cast<DeviceIndex>(chosen - run.plan.shares.begin()),
                                   best_trial_time(*choice, false).value_or(0),
                                   best_trial_time(*choice, true).value_or(0), true};
  // It cost this run nothing, since the iterations used that device alone.
  if (fraction(seen.split, seen.alone) >= least_measured_slowdown)
    findings.push_back({seen, 0, place, {{Remedy::one_device, {}, Basis::measured}}});
}

void split_imbalance(const JobIterations& run, Findings& findings) {
  const Budgets& budgets = run.steady.budgets;
  if (budgets.last_device == no_device) return;
  evidence::SplitImbalance seen{budgets.last_device, budgets.last_device, budgets.overall.wall()};
  for (DeviceIndex device = 0; device < budgets.devices.size(); ++device) {
    if (run.busy_time(device) > 0 && run.busy_time(device) < run.busy_time(seen.waiter)) seen.waiter = device;
  }
  seen.wait = budgets.devices[seen.waiter][Category::idle];
  const Nanos sure_wait = std::min(seen.wait, usual_wait(run.analysis, seen.waiter));
  if (sure_wait < least_wait || fraction(sure_wait, seen.wall) < least_waiting_share) return;
  // This takes time to be proportional to rows. Fixed costs put the best split further the same way.
  const auto speed = [&](DeviceIndex device) {
    return fraction(run.plan.shares[device].rows, run.busy_time(device));
  };
  std::optional<Nanos> saving;
  if (run.plan.shares.size() == 2) {
    seen.better_split = 100 * speed(0) / (speed(0) + speed(1));
    // The wait closes from both ends: one device gets slower as the other gets quicker.
    const double share_saved = speed(seen.waiter) > 0 ? speed(seen.waiter) / (speed(0) + speed(1)) : 0;
    saving = run.over_all_iterations(static_cast<Nanos>(static_cast<double>(seen.wait) * share_saved));
  }
  findings.push_back({.evidence = seen,
                      .cost = run.over_all_iterations(seen.wait),
                      .place = budgets.span,
                      .proposals = {{Remedy::move_split}},
                      .saving = saving});
}

}  // namespace

void check_split(const ProfiledRun& run, Findings& findings) {
  apply_rules(run, findings, split_slower, split_imbalance);
}

}  // namespace cltare::rules
