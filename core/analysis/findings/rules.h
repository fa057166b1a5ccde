// Each rule is a function in a file of its own, which adds what it finds.
#pragma once

#include "core/analysis/analysis.h"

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

/// What the device that finishes last does in the steady iteration. Only its overhead costs wall time.
struct Bottleneck {
  const DeviceInfo& device;
  Nanos wall;
  Nanos compute;
  Nanos transfers;
  Nanos launching;  ///< `launch` and `sync`.
  double bytes;     ///< Up and down.

  /// Below this, a transfer's time is the command's fixed cost, not the bytes'.
  [[nodiscard]] bool moves_much() const { return bytes >= 256 * 1024; }
  [[nodiscard]] bool is_transfer_bound() const {
    return moves_much() && transfers > compute && 3 * transfers > wall;
  }
  /// "Moving 12.0 MiB to and from X takes 2.75 ms (94%) of each iteration, at 4.57 GB/s".
  [[nodiscard]] std::string describe_transfers() const;
};

/// None unless that is an OpenCL device with a usable timer.
std::optional<Bottleneck> bottleneck_of(const SteadyRun& run);

constexpr std::string_view mapping_advice =
    "This device shares the host's memory, so map its buffers instead of copying them: choose the mapped "
    "transfer here, and call clEnqueueMapBuffer in your own program.";

void first_run_cost(const SteadyRun& run, Findings& findings);
void transfer_bound(const SteadyRun& run, Findings& findings);
void pageable_transfer(const SteadyRun& run, Findings& findings);
void launch_bound(const SteadyRun& run, Findings& findings);
void slowing_down(const SteadyRun& run, Findings& findings);
void slow_baseline(const SteadyRun& run, Findings& findings);
void split_imbalance(const SteadyRun& run, Findings& findings);
void shared_cores(const SteadyRun& run, Findings& findings);
void busy_wait(const SteadyRun& run, Findings& findings);

}  // namespace cltare::rules
