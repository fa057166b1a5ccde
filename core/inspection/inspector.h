// Tries changes on a captured launch. Each is a job of its own, so a crash or a hang costs only that one.
#pragma once

#include "core/job/job_options.h"
#include "core/model/inspection.h"
#include "core/session/session.h"

namespace cltare {

constexpr Nanos default_inspection_time = 20 * second;

struct InspectionRequest {
  std::string file;
  std::optional<std::string> device;  ///< A selector. None means the program's own.
  std::string edited_file;            ///< If it is set, only this source is tried.
  Nanos time = default_inspection_time;
  /// From an earlier inspection on that device, so that it needn't run first.
  std::optional<Experiment> original;
};

struct InspectionHooks {
  /// With the share of the time that has passed, after each experiment.
  std::function<void(double share, const Inspection& so_far)> on_progress;
  std::function<bool()> should_stop;
};

/// Only the launch as it was, an edited source and the counting may overstep the time. The session stays warm
/// for another edit. Throws Failure if the request can't be met, but not for what happens to a kernel.
Inspection inspect(const InspectionRequest& request, const std::vector<DeviceInfo>& listing, Session& session,
                   const InspectionHooks& hooks);

}  // namespace cltare
