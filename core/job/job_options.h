// From what a user typed to a Plan. The command line and the window share these checks and their messages.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/job/capacity.h"
#include "core/job/option_values.h"
#include "core/model/plan.h"

namespace cltare {

constexpr std::uint32_t most_repeats = 100'000;

struct JobOptions {
  std::vector<std::string> devices;  ///< Selectors. None means the default devices.
  std::optional<std::string> split;  ///< None means equal shares.
  std::optional<std::string> size;   ///< None means the workload's default.
  std::string batch = "1";
  std::string workload = "gemm";
  std::string precision = "f32";
  std::string kernel = "tuned";  ///< Or a file.
  std::optional<std::string> local;
  bool beside_tuned = false;
  std::string transfer = "pageable";
  std::string repeat = "10";
  std::string cores = "all";
  std::string timeout = "120";
  bool cold = false;
  std::string capture;  ///< A file, which then is the workload.

  bool operator==(const JobOptions&) const = default;
};

// Each of these throws a Failure that names the value and what is allowed.

std::vector<DeviceInfo> choose_devices(const JobOptions& options, const std::vector<DeviceInfo>& devices);

/// The job before it has devices: a plan without shares.
Plan job_of(const JobOptions& options);

/// The options that give `plan` again. `others` has those that say nothing of the work: cold and timeout.
JobOptions options_of(const Plan& plan, const JobOptions& others);

/// The checks that need no devices, so that a typing error is reported before any driver loads.
void check_options(const JobOptions& options);

/// Also checks that the devices can hold and compute the job.
Plan make_plan(const JobOptions& options, const std::vector<DeviceInfo>& devices);

}  // namespace cltare
