// From what a user asked to a finished study.
#pragma once

#include <functional>

#include "core/job/job_options.h"
#include "core/study/study.h"

namespace cltare {

Nanos default_time_per_device(StudyKind kind);

// These two throw Failure (bad_argument).

StudyKind parse_study(std::string_view name);
/// With no devices in `options`, it takes all that suit the study.
StudyInfo plan_study(StudyKind kind, const JobOptions& options, Nanos time_per_device,
                     const std::vector<DeviceInfo>& listing);

/// The flags in `options` that the study has no use for.
std::vector<std::string> ignored_flags(StudyKind kind, const JobOptions& options);

/// Whether it can measure on such a device.
bool suits(StudyKind kind, const DeviceInfo& device);

struct StudyProgress {
  double share = 0;  ///< From 0 to 1. A study with tight intervals ends early.
  int round = 1;
};

/// All are called on the study's thread, and only `should_stop` while something is being measured.
struct StudyHooks {
  std::function<void(const Study&)> on_trial;
  std::function<void(const StudyProgress&)> on_progress;
  std::function<bool()> should_stop;
};

inline Error stopped_study() {
  return {ErrorCode::interrupted, "The study was stopped before its end."};
}

/// It has an outcome however it ends.
Study run_study(const StudyInfo& info, const std::vector<DeviceInfo>& listing, const StudyHooks& hooks);

}  // namespace cltare
