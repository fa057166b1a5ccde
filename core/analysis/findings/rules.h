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

/// A device whose overhead costs wall time: the one that finishes the steady iteration last, or any of a
/// traced program's, over the whole run.
struct Bottleneck {
  const DeviceInfo& device;
  Nanos wall;  ///< For a program, only the time in which the device works or is fed.
  Nanos compute;
  Nanos transfers;
  Nanos launching;       ///< `launch` and `sync`.
  double bytes_at_once;  ///< In an iteration, or in a program's average transfer.
  double bytes;          ///< Up and down.
  Nanos pageable;        ///< The part of the transfers that was from or to pageable memory.
  Interval place;
  Nanos repeats;  ///< How often the run has this window.
  bool is_programs;
  Nanos hidden;  ///< More of the transfers, which ran beside compute.

  /// Over the whole run.
  [[nodiscard]] Nanos cost_of(Nanos time) const { return std::min(time, latest_time / repeats) * repeats; }
  /// "2.75 ms (94%) of each iteration".
  [[nodiscard]] std::string describe_share(Nanos time) const;
  /// " Try it here with the pinned transfer.", unless it is a traced program.
  [[nodiscard]] std::string try_here(Transfer transfer) const;

  /// Below this, a transfer's time is the command's fixed cost, not the bytes'.
  [[nodiscard]] bool moves_much() const { return bytes_at_once >= 256 * 1024; }
  [[nodiscard]] bool is_transfer_bound() const {
    return moves_much() && transfers > compute && 3 * transfers > wall;
  }
  /// "Moving 12.0 MiB to and from X takes 2.75 ms (94%) of each iteration, at 4.57 GB/s".
  [[nodiscard]] std::string describe_transfers() const;
};

/// None unless that is an OpenCL device with a usable timer.
std::optional<Bottleneck> bottleneck_of(const SteadyRun& run);
/// None unless that device has a usable timer, and enough to do for a remedy to matter.
std::optional<Bottleneck> bottleneck_of(const Trace& trace, const Analysis& analysis, DeviceIndex device);

constexpr std::string_view mapping_advice =
    "This device shares the host's memory, so map its buffers (clEnqueueMapBuffer) instead of copying them.";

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
