// A study so far: its runs, each analysed once.
#pragma once

#include <memory>

#include "core/analysis/budgets/budget.h"
#include "core/model/study.h"
#include "core/study/estimate.h"

namespace cltare {

struct Trial {
  Recording recording;
  /// Of the iterations, without profiling where the run has them so. Empty if it failed, and for a probe.
  std::vector<Nanos> walls;
  Budget first;
  Budget steady;
};

Trial make_trial(Recording recording);

/// Cheap to copy, and its trials never change, so threads can share them.
struct Study {
  StudyInfo info;
  std::vector<std::shared_ptr<const Trial>> trials;
  std::optional<Outcome> outcome;  ///< None while it runs, and in a cut-off file.

  /// Each device's first error of each code, in order. Those with the code bad_argument are plans that it
  /// can't run.
  [[nodiscard]] std::vector<Error> failures() const;
  /// What keeps it from being complete: a stop, a device that failed, or that nothing could run.
  [[nodiscard]] std::optional<Error> error() const;
};

Study make_study(StudyRecords records);

/// The good runs of one point. It borrows from its study.
struct Measured {
  const Plan* plan = nullptr;    ///< Set in a study that `runs_jobs`.
  const Probe* probe = nullptr;  ///< Set in the others.
  std::vector<const Trial*> trials;
  Estimate time;                            ///< Of a job.
  std::size_t typical = 0;                  ///< The study's trial whose time is that median.
  std::size_t earliest = 0;                 ///< The study's trial that ran it first.
  std::span<const DeviceInfo> all_devices;  ///< The study's, from which a short name must differ.

  [[nodiscard]] const DeviceInfo& device() const { return trials.front()->recording.devices.front(); }
  [[nodiscard]] std::string name_of(const DeviceInfo& one) const { return short_name(one, all_devices); }
  [[nodiscard]] std::string device_name() const { return name_of(device()); }
  /// Of a probe's operation. `clock` picks the host's or the events'.
  [[nodiscard]] Estimate time_of(std::string_view operation,
                                 std::vector<Nanos> Timings::* clock = &Timings::by_clock) const;
};

/// In the order in which they were first run. A device that later gave a wrong result has none, nor has one
/// that failed where devices are ranked.
std::vector<Measured> measured_of(const Study& study);

}  // namespace cltare
