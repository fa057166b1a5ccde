// The last stage of the analysis. A rule is a function that adds what it finds. The type of its first
// parameter says what it needs, and it runs on every recording that has that.
#pragma once

#include "core/analysis/findings/blame.h"

namespace cltare {

using Findings = std::vector<Finding>;

/// Whether `other` is to be shown only as part of `shown`.
bool covers(const Finding& shown, const Finding& other);
/// Sets `within`, once the findings have their order.
void mark_overlaps(Findings& findings);

namespace rules {

/// A run whose calls the user wrote, and so can change. A job's calls are cltare's own.
struct UsersCalls : ProfiledRun {};

/// A run of which no command can be missing. A rule about idle time needs that.
template <class Run>
struct Whole : Run {};

/// A job that has finished some iterations.
struct JobIterations : ProfiledRun {
  const Steady& steady;
  const Plan& plan;

  /// `time` in each iteration, over the whole run.
  [[nodiscard]] Nanos over_all_iterations(Nanos time) const {
    return bounded_product(time, static_cast<std::int64_t>(steady.spread.count));
  }
  /// How long the device works in the steady iteration.
  [[nodiscard]] Nanos busy_time(DeviceIndex device) const {
    return steady.budgets.devices[device].wall() - steady.budgets.devices[device][Category::idle];
  }
};

/// Runs the rule if the run has what it needs.
template <class Need>
void apply_rule(void (*rule)(const Need&, Findings&), const ProfiledRun& run, Findings& findings) {
  const std::optional<Steady>& steady = run.analysis.steady;
  if constexpr (std::is_same_v<Need, UsersCalls>) {
    if (run.recording.program() != nullptr) rule({run}, findings);
  } else if constexpr (std::is_same_v<Need, Whole<UsersCalls>>) {
    if (run.recording.program() != nullptr && !run.recording.may_lack_commands()) rule({{run}}, findings);
  } else if constexpr (std::is_same_v<Need, Whole<ProfiledRun>>) {
    if (!run.recording.may_lack_commands()) rule({run}, findings);
  } else if constexpr (std::is_same_v<Need, JobIterations>) {
    if (steady && run.recording.job() != nullptr) rule({run, *steady, *run.recording.job()}, findings);
  } else {
    rule(run, findings);
  }
}

void apply_rules(const ProfiledRun& run, Findings& findings, auto... rules) {
  (apply_rule(rules, run, findings), ...);
}

/// Each file of rules has one of these functions, which applies its own. Findings of equal cost keep this
/// order.
#define CLTARE_RULE_FILES(X) \
  X(failures)                \
  X(endings)                 \
  X(compiling)               \
  X(waiting)                 \
  X(references)              \
  X(bottlenecks) X(iterations) X(split) X(cores) X(kernels) X(transfers) X(repeated_data) X(own_time)
#define CLTARE_DECLARE(file) void check_##file(const ProfiledRun& run, Findings& findings);
CLTARE_RULE_FILES(CLTARE_DECLARE)
#undef CLTARE_DECLARE

}  // namespace rules
}  // namespace cltare
