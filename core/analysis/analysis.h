// All that is derived from a trace. Live, saved and cut-off runs take this one path. O(n log n).
#pragma once

#include <future>
#include <optional>
#include <vector>

#include "core/analysis/activities.h"
#include "core/analysis/findings/finding.h"
#include "core/analysis/program/program_calls.h"
#include "core/analysis/row.h"
#include "core/analysis/statistics.h"
#include "core/analysis/steps.h"
#include "core/analysis/totals.h"

namespace cltare {

/// The budgets of some steps. Each adds up to the same wall time.
struct Window {
  /// In each step, that of the device that finished last: otherwise one device's compute would hide
  /// another's stall. A traced program's sweeps all devices together.
  Budget overall;
  std::vector<Budget> devices;
  DeviceIndex last_device = no_device;  ///< In the last step.
  Interval span;                        ///< From the first step to the last, with what is cut out between.
};

struct Steady {
  Window window;             ///< The iteration with the median wall time.
  std::vector<Nanos> walls;  ///< Of all iterations, in order.
  Spread spread;
};

/// Iterations with no events and no timed calls, each just before a profiled one.
struct Unprofiled {
  std::vector<Nanos> walls;
  Spread spread;
  /// The median of what the profiled neighbour took longer. None if that is within the noise.
  std::optional<Nanos> profiling_cost;
};

struct DeviceAnalysis {
  DeviceLog log;
  std::vector<CallPart> call_parts;
  Slices slices;
};

/// A traced program's calls belong to its threads, and not to one device each.
struct ProgramAnalysis {
  ProgramCalls calls;
  PackedItems waits;      ///< The parts of calls in which a thread is blocked.
  std::vector<Row> rows;  ///< All parts, until `make_lanes` takes them.
  Slices slices;          ///< Of all devices together. Empty if there is one, whose own they are.
};

struct Analysis {
  std::vector<Step> steps;
  std::optional<ProgramAnalysis> program;
  std::vector<DeviceAnalysis> devices;  ///< One for each of the plan's.
  Window total;
  std::optional<Window> first;   ///< None until there is a first result.
  std::optional<Steady> steady;  ///< None until an iteration has finished.
  std::optional<Unprofiled> unprofiled;
  std::optional<Steady> tuned;  ///< The same job with the tuned kernel, where that was asked for.
  std::vector<Total> calls;
  std::vector<Total> kernels;
  std::vector<Finding> findings;
};

/// It points to both.
struct AnalysedRun {
  const Trace& trace;
  const Analysis& analysis;
};

/// Its commands and a program's calls point into `trace`, which may be moved but not changed.
Analysis analyse(const Trace& trace);

/// Whether parts of the work on `trace` are worth a thread of their own.
std::launch policy_for(const Trace& trace);

/// Where a run's times count from.
Nanos origin_of(const Analysis& analysis);

/// A kernel's name, or "write A".
std::string command_name(const Trace& trace, const Command& command);

/// The window of one step.
Window window_of(const Analysis& analysis, const Step& step);

/// What is measured within `range`.
Window window_within(const Analysis& analysis, Interval range);

/// How long the device's uploads and downloads within `span` ran beside its kernels, where no budget shows
/// them.
Nanos hidden_copy_time(const DeviceAnalysis& device, Interval span);

/// Of the trials that split the job, or of those that didn't. The ones that were run again count first.
std::optional<Nanos> best_trial_time(const SplitChoice& choice, bool of_splits);

// In the steady state. None where there is none, or no time to divide by.

/// The whole job's rate, overhead included.
std::optional<double> job_gflops(const Plan& plan, const Steady& steady);
/// A device's rate while its kernels run.
std::optional<double> compute_gflops(const Plan& plan, const Analysis& analysis, DeviceIndex device);
/// The bytes that it reads and writes meanwhile, for a workload whose speed memory sets.
std::optional<double> compute_gbps(const Plan& plan, const Analysis& analysis, DeviceIndex device);

}  // namespace cltare
