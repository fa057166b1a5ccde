// From what a user typed to a Plan. The command line and the window share these checks and their messages.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/plan.h"

#include "core/job/capacity.h"

namespace cltare {

/// Kernels index with `int`, and pad each side.
constexpr std::int64_t largest_side = std::int64_t{1} << 30;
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

/// Kernel::file for anything that looks like a path.
Kernel parse_kernel(std::string_view text);
Shape parse_size(std::string_view text);
Nanos parse_timeout(std::string_view text);
/// A number from 0 up, with or without %.
double parse_percent(std::string_view option, std::string_view text);
/// For any other option that takes seconds.
Nanos parse_seconds(std::string_view option, std::string_view text);
/// How often a program is traced.
std::uint32_t parse_run_count(std::string_view text);
std::int64_t parse_launch_number(std::string_view text);
Nanos parse_delay(std::string_view option, std::string_view text);

bool is_auto(const std::optional<std::string>& split);
/// One percentage for each device.
std::vector<double> parse_split(std::string_view text, std::size_t device_count);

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
