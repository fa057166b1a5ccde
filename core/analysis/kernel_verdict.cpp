#include "core/analysis/kernel_verdict.h"

#include <algorithm>
#include <cmath>

namespace cltare {
namespace {

constexpr double clear_ratio = 0.9;

/// Of two that are nearly as fast, the one that was tried first is the simpler.
bool should_replace(const Experiment& experiment, const Experiment* holder) {
  return holder == nullptr || fraction(experiment.best_estimate(), holder->best_estimate()) < clear_ratio;
}

KernelFinding finding_for(const Inspection& inspection, KernelFinding::Kind kind,
                          const Experiment& experiment) {
  const Nanos before = inspection.original()->best_estimate();
  KernelFinding finding{kind, &experiment};
  finding.needs_resident_data = fraction(experiment.with_transfers, before) >= clear_ratio;
  const Nanos after = experiment.other_device && !finding.needs_resident_data ? experiment.with_transfers
                                                                              : experiment.best_estimate();
  const CapturedLaunch& launch = inspection.launch;
  // What the launch took beyond its replay, as for first touching its pages, no change was seen to shorten.
  const double share = fraction(before - after, std::max(before, launch.time));
  if (launch.all_launches_time > 0 && launch.ran_on(inspection.device))
    finding.saving = std::llround(static_cast<double>(launch.all_launches_time) * share);
  return finding;
}

}  // namespace

std::optional<KernelFinding::Kind> kind_of(const Experiment& experiment) {
  using enum KernelFinding::Kind;
  const LaunchChange& change = experiment.change;
  const bool has_options = change.optimises || !change.added_options.empty();
  if (experiment.other_device) return other_device;
  if (change.swaps_dimensions || change.local)
    return has_options ? std::nullopt : std::optional(change.swaps_dimensions ? swap : local_size);
  if (change.optimises) return change.added_options.empty() ? std::optional(optimiser) : std::nullopt;
  if (change.added_options == relaxed_maths_option) return relaxed_maths;
  return change.added_options == single_constants_option ? std::optional(single_constants) : std::nullopt;
}

bool is_checked(const Inspection& inspection) {
  const Experiment* original = inspection.original();
  return original != nullptr && original->has_right_result() &&
         (inspection.launch.has_changed_memory() || !original->change.cleared.empty());
}

bool is_clearly_faster(const Experiment& experiment, const Experiment& original) {
  const double ratio = fraction(experiment.best_estimate(), original.best_estimate());
  // A long launch leaves no time for finals, but is also too long for a passing disturbance to double it.
  if (experiment.finals.size() < Contender::least_rounds && original.best_estimate() >= long_launch)
    return experiment.best_estimate() > 0 && ratio < 0.5;
  return ratio < clear_ratio && experiment.beats(original);
}

KernelVerdict verdict_of(const Inspection& inspection) {
  KernelVerdict verdict;
  for (const Experiment& one : inspection.experiments) {
    if (!one.edited_file.empty()) verdict.edited = &one;
    if (!is_checked(inspection) || !one.edited_file.empty() || !one.has_right_result() ||
        !is_clearly_faster(one, *inspection.original()))
      continue;
    if (!one.other_device && should_replace(one, verdict.best)) verdict.best = &one;
    const auto kind = kind_of(one);
    if (!kind) continue;
    // Swapping and a local size are two ways to the same end.
    const auto rival = std::ranges::find(
        verdict.findings, std::max(*kind, KernelFinding::Kind::local_size),
        [](const KernelFinding& old) { return std::max(old.kind, KernelFinding::Kind::local_size); });
    if (rival == verdict.findings.end()) {
      verdict.findings.push_back(finding_for(inspection, *kind, one));
    } else if (should_replace(one, rival->experiment)) {
      *rival = finding_for(inspection, *kind, one);
    }
  }
  std::ranges::stable_sort(verdict.findings, {}, [](const KernelFinding& one) {
    return std::pair(one.needs_resident_data,
                     std::max(one.experiment->best_estimate(), one.experiment->with_transfers));
  });
  return verdict;
}

}  // namespace cltare
