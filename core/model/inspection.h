// The raw facts of an inspection: a captured launch, and the changes that were tried on it.
#pragma once

#include "core/model/capture.h"
#include "core/model/contender.h"
#include "core/model/kernel_counts.h"

namespace cltare {

struct Experiment : Contender {
  LaunchChange change;
  std::optional<DeviceInfo> other_device;
  std::string edited_file;  ///< Whose source took the place of the program's.
  Agreement agreement;
  Nanos with_transfers = 0;  ///< On another device: with all its memories sent, and the changed ones fetched.

  [[nodiscard]] bool has_right_result() const {
    return !rejection && agreement.match != Agreement::Match::differs;
  }
};

/// A capture that is only opened is one with no experiments.
struct Inspection {
  CapturedLaunch launch;
  std::string source;  ///< Empty if there is none, or too much.
  DeviceInfo device;
  std::vector<Experiment> experiments;  ///< The first changes nothing.
  std::uint32_t untried = 0;
  bool was_stopped = false;
  std::optional<KernelCounts> counts;  ///< Of the edited source, if one was tried.
  std::string why_uncounted;           ///< A clause, or empty.
  DeviceLimits limits;

  /// Null until it has run.
  [[nodiscard]] const Experiment* original() const {
    return experiments.empty() || experiments.front().rejection ? nullptr : experiments.data();
  }
};

}  // namespace cltare
