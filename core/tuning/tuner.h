// Searches for the fastest tiling by running the job with each. Every run is verified, and a crash or a hang
// costs only its own candidate.
#pragma once

#include <filesystem>
#include <functional>

#include "core/job/job_options.h"
#include "core/model/contender.h"

namespace cltare {

constexpr Nanos default_tuning_time = 30 * second;

struct Candidate : Contender {
  Tiling tiling;
};

struct DeviceTuning {
  Plan job;  ///< With the device as its only share.
  std::string size_class;
  std::vector<Candidate> tried;  ///< First the earlier winner, or else the default.
  std::size_t untried = 0;
  std::optional<std::size_t> winner;
  std::filesystem::path file;  ///< Where the winner is remembered.
  std::optional<Error> error;  ///< Why it isn't.

  [[nodiscard]] const DeviceInfo& device() const { return job.shares.front().device; }
};

struct TuningHooks {
  /// With the share of the time that has passed, before each run.
  std::function<void(double share, const DeviceTuning& so_far)> on_progress;
  std::function<bool()> should_stop;
};

/// A job for each of the chosen OpenCL devices. Throws Failure if there is nothing to tune, or nowhere to
/// keep it.
std::vector<Plan> plan_tuning(const JobOptions& options, const std::vector<DeviceInfo>& listing);

/// The jobs share `time`. Only each one's first run may overstep it.
std::vector<DeviceTuning> tune(const std::vector<Plan>& jobs, Nanos time, const TuningHooks& hooks);

/// Null if each device has its winner.
const Error* first_error(const std::vector<DeviceTuning>& tunings);

}  // namespace cltare
