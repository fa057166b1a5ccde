// Each rule is a function in a file of its own, which adds what it finds.
#pragma once

#include <functional>

#include "core/analysis/analysis.h"
#include "core/analysis/program/references.h"

namespace cltare::rules {

using Findings = std::vector<Finding>;

// For any run.
void failure(const Trace& trace, const Analysis& analysis, Findings& findings);
void untrusted_timer(const Trace& trace, const Analysis& analysis, Findings& findings);
void launch_time_compile(const Trace& trace, const Analysis& analysis, Findings& findings);

/// A run that reached its steady state.
struct SteadyRun {
  const Trace& trace;
  const Plan& plan;
  const Analysis& analysis;
  const Steady& steady;

  /// `time` in each iteration, over the whole run.
  [[nodiscard]] Nanos over_all_iterations(Nanos time) const;
  /// How long the device works in the steady iteration.
  [[nodiscard]] Nanos busy_time(DeviceIndex device) const;
};

struct Bottleneck;

void transfer_bound(const Bottleneck& slowest, Findings& findings);
void pageable_transfer(const Bottleneck& slowest, Findings& findings);
void launch_bound(const Bottleneck& slowest, Findings& findings);

void first_run_cost(const SteadyRun& run, Findings& findings);
void slowing_down(const SteadyRun& run, Findings& findings);
void slow_baseline(const SteadyRun& run, Findings& findings);
void split_imbalance(const SteadyRun& run, Findings& findings);
void split_slower(const SteadyRun& run, Findings& findings);
void shared_cores(const SteadyRun& run, Findings& findings);
void busy_wait(const SteadyRun& run, Findings& findings);

struct ProgramRun {
  const Trace& trace;
  const Analysis& analysis;
  const ProgramAnalysis& program;
  std::vector<ReferenceChange> references;

  [[nodiscard]] std::uint32_t process_of(ThreadId thread) const;
  /// Passes each call that has a detail to `visit`, with that detail's value, in order.
  void for_each_detail(const std::function<void(const Call&, std::uint64_t)>& visit) const;
};

void failed_call(const ProgramRun& run, Findings& findings);
void repeated_build(const ProgramRun& run, Findings& findings);
void repeated_allocation(const ProgramRun& run, Findings& findings);
void sync_every_launch(const ProgramRun& run, Findings& findings);
void late_flush(const ProgramRun& run, Findings& findings);
void serialised_devices(const ProgramRun& run, Findings& findings);
void leak(const ProgramRun& run, Findings& findings);

}  // namespace cltare::rules
