#include "core/analysis/kernel_verdict.h"

#include <algorithm>
#include <cmath>

namespace cltare {
namespace {

constexpr double clear_ratio = 0.9;
constexpr double least_cause_share = 0.25;

/// Of two that are nearly as fast, the one that was tried first is the simpler.
bool should_replace(const Experiment& experiment, const Experiment* holder) {
  return holder == nullptr || fraction(experiment.best_estimate(), holder->best_estimate()) < clear_ratio;
}

std::optional<Nanos> saving_in_program(const Inspection& inspection, Nanos before, Nanos after) {
  const CapturedLaunch& launch = inspection.launch;
  if (launch.all_launches_time == 0 || !launch.ran_on(inspection.device)) return std::nullopt;
  // What the launch took beyond its replay, as for first touching its pages, no change was seen to shorten.
  const double share = fraction(before - after, std::max(before, launch.time));
  return std::llround(static_cast<double>(launch.all_launches_time) * std::min(share, 1.0));
}

KernelFinding finding_for(const Inspection& inspection, KernelFinding::Kind kind,
                          const Experiment& experiment) {
  const Nanos before = inspection.original()->best_estimate();
  KernelFinding finding{kind, &experiment};
  finding.needs_resident_data = fraction(experiment.with_transfers, before) >= clear_ratio;
  const Nanos after = experiment.other_device && !finding.needs_resident_data ? experiment.with_transfers
                                                                              : experiment.best_estimate();
  finding.saving = saving_in_program(inspection, before, after);
  return finding;
}

/// The change that would show whether it costs time. None if there is no such change.
std::optional<KernelFinding::Kind> test_of(const KernelCause& cause) {
  using enum KernelFinding::Kind;
  if (cause.is_strided()) return swap;
  if (cause.kind == KernelCause::Kind::double_precision) return single_constants;
  return cause.kind == KernelCause::Kind::costly_math ? std::optional(relaxed_maths) : std::nullopt;
}

/// Whether that change removes the cause altogether, so that no gain from it refutes it.
bool is_fair_test(const Inspection& inspection, const KernelCounts& counts, const KernelCause& cause,
                  const Experiment& test) {
  using enum CostlyOperation::Kind;
  if (cause.kind == KernelCause::Kind::double_precision) return !counts.declares_doubles;
  // With the same bits, the compiler has kept the function. A CPU's changes other arithmetic, but keeps
  // functions.
  if (cause.kind == KernelCause::Kind::costly_math) {
    const bool may_be_replaced =
        cause.operation->kind > native && !cause.operation->is_double && !inspection.device.is_processor();
    return test.agreement.match != Agreement::Match::same &&
           (cause.operation->kind == division || may_be_replaced);
  }
  // A swap spreads out what lay in a row, as in a transpose.
  return cause.kind == KernelCause::Kind::swapped_indexes && inspection.launch.swap_keeps_local_size() &&
         std::ranges::none_of(counts.lines, [&](const CountedLine& line) {
           return std::ranges::any_of(line.accesses, [&](const CountedAccess& one) {
             return one.stride == one.bytes && 4 * one.distinct_bytes > cause.access->distinct_bytes;
           });
         });
}

KernelVerdict::Limit limit_of(const KernelCause& cause) {
  using enum KernelVerdict::Limit;
  if (cause.kind <= KernelCause::Kind::register_spill) return memory;
  return cause.kind <= KernelCause::Kind::double_precision ? arithmetic : too_little_work;
}

/// The measured finding whose gain comes from that cause, or null.
KernelFinding* proof_of(const KernelCause& cause, KernelVerdict& verdict, const CapturedLaunch& launch) {
  using enum KernelFinding::Kind;
  const auto proof = std::ranges::find_if(verdict.findings, [&](const KernelFinding& one) {
    // Relaxed maths gains in other ways too.
    if (one.kind == test_of(cause)) return one.kind != relaxed_maths || cause.share >= least_cause_share / 2;
    // Groups that are longer in dimension 1 do what a swap does.
    return one.kind == local_size && cause.kind == KernelCause::Kind::swapped_indexes &&
           cause.share >= least_cause_share &&
           one.experiment->change.local.value_or(Grid{}).local[1] >
               std::max<std::size_t>(launch.grid.local[1], 4);
  });
  return proof != verdict.findings.end() ? &*proof : nullptr;
}

bool is_refuted(const KernelCause& cause, const Inspection& inspection, const KernelCounts& counts,
                Nanos time) {
  return test_of(cause) && std::ranges::any_of(inspection.experiments, [&](const Experiment& one) {
           return kind_of(one) == test_of(cause) && !one.change.local && !one.rejection &&
                  fraction(one.best_estimate(), time) > clear_ratio &&
                  is_fair_test(inspection, counts, cause, one);
         });
}

/// Gives the share of the time that it has, or 0 if it is no finding.
double add_cause(const KernelCause& cause, KernelVerdict& verdict, const Inspection& inspection,
                 const KernelCounts& counts, const Roofline& roofline) {
  // The experiments were not made on an edited source.
  const bool has_tests = verdict.edited == nullptr;
  if (KernelFinding* proof = has_tests ? proof_of(cause, verdict, inspection.launch) : nullptr) {
    proof->cause = cause;
    proof->line = cause.line;
    return 1 - fraction(proof->experiment->best_estimate(), verdict.time);
  }
  // Floats would raise the limit itself.
  const bool is_of_doubles = cause.kind == KernelCause::Kind::double_precision;
  if (cause.share < least_cause_share || verdict.time < launch_time_floor ||
      (roofline.is_near_limit() && !is_of_doubles) ||
      (has_tests && is_refuted(cause, inspection, counts, verdict.time)))
    return 0;
  const double left = is_of_doubles ? 1 - cause.share : roofline.share();
  const auto least_time = static_cast<Nanos>(static_cast<double>(verdict.time) * (left > 0 ? left : 0));
  verdict.findings.push_back({KernelFinding::Kind::counted, nullptr, cause, cause.line,
                              saving_in_program(inspection, verdict.time, least_time)});
  return cause.share;
}

void add_causes(KernelVerdict& verdict, const Inspection& inspection, const KernelCounts& counts) {
  using enum KernelVerdict::Limit;
  const Roofline& roofline = verdict.roofline.emplace(counts, inspection.limits, verdict.time);
  double leading_share = 0;
  for (const KernelCause& cause :
       find_causes(counts, inspection.limits, inspection.device, inspection.launch, verdict.time)) {
    const double share = add_cause(cause, verdict, inspection, counts, roofline);
    if (share > leading_share) std::tie(leading_share, verdict.limit) = std::pair(share, limit_of(cause));
  }
  for (KernelFinding& one : verdict.findings) {
    if (one.kind == KernelFinding::Kind::relaxed_maths && one.line == nullptr && verdict.edited == nullptr &&
        roofline.flops > 0)
      one.line = &*std::ranges::max_element(counts.lines, {}, &CountedLine::flops);
  }
  if (verdict.time < launch_time_floor) verdict.limit = too_little_work;
  if (roofline.is_near_limit())
    verdict.limit = roofline.memory_share > roofline.arithmetic_share ? memory : arithmetic;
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
         (inspection.launch.has_changed_memory() || !original->change.cleared.memories.empty());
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
  const Experiment* counted = verdict.edited != nullptr ? verdict.edited : inspection.original();
  if (counted != nullptr) verdict.time = counted->best_estimate();
  if (counted != nullptr && inspection.counts && inspection.limits.gbps > 0 && inspection.limits.gflops > 0)
    add_causes(verdict, inspection, *inspection.counts);
  std::ranges::stable_sort(verdict.findings, {}, [&](const KernelFinding& one) {
    // A gain that was only estimated counts for less.
    const double left =
        one.experiment != nullptr
            ? fraction(std::max(one.experiment->best_estimate(), one.experiment->with_transfers),
                       verdict.time)
            : 1 - 0.75 * one.cause.value_or(KernelCause{}).share;
    return std::pair(one.needs_resident_data, left);
  });
  return verdict;
}

}  // namespace cltare
