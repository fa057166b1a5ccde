#include "core/study/run_study.h"

#include <algorithm>
#include <ctime>

#include "core/model/text.h"
#include "core/model/version.h"
#include "core/study/kinds.h"
#include "core/workload/capture/launch_shape.h"

namespace cltare {
namespace {

[[noreturn]] void reject(StudyKind kind, const std::string& need) {
  throw Failure(ErrorCode::bad_argument, "The " + std::string(word(kind)) + " study " + need + ".");
}

std::vector<DeviceInfo> devices_of(StudyKind kind, const JobOptions& options,
                                   const std::vector<DeviceInfo>& listing) {
  const bool takes_all = options.devices.empty() && kind != StudyKind::split && !listing.empty();
  const bool is_on_capture = runs_jobs(kind) && !options.capture.empty();
  if (is_on_capture && kind == StudyKind::size)
    reject(kind, "changes the size, and a capture has only its own");
  JobOptions as_split = options;
  as_split.split = "50";
  std::vector<DeviceInfo> devices = takes_all ? listing : choose_devices(as_split, listing);
  if (is_on_capture && takes_all)
    std::erase_if(devices, [](const DeviceInfo& device) { return device.type == DeviceType::host; });
  const std::string wanted = kind == StudyKind::cores ? "a CPU device" : "an OpenCL device";
  for (const DeviceInfo& device : devices) {
    // The size study adds the host device anyway.
    if (!takes_all && !suits(kind, device) && kind != StudyKind::size)
      reject(kind, "needs " + wanted + ", and " + label(device) + " is not one");
  }
  std::erase_if(devices, [&](const DeviceInfo& device) { return !suits(kind, device); });
  if (devices.empty())
    reject(kind, "needs " + wanted +
                     (takes_all ? ", and there is none; `cltare devices` says why"
                                : " to compare with the plain CPU"));
  if (kind == StudyKind::split && devices.size() != 2)
    reject(kind, "needs two devices, and has " + std::to_string(devices.size()));
  if (kind == StudyKind::size) {
    if (const DeviceInfo* host = first_of_type(listing, DeviceType::host)) devices.push_back(*host);
  }
  return devices;
}

/// Where the size is not the job's, but the end of the study's range.
std::int64_t largest_of(StudyKind kind, const JobOptions& options) {
  if (!options.size || (kind != StudyKind::size && kind != StudyKind::transfer)) return 0;
  const Shape shape = parse_size(*options.size);
  const std::int64_t least = kind == StudyKind::size ? 2 : 4;
  if (shape.m != shape.n || shape.m != shape.k || shape.m < least) {
    reject(kind, "takes --size as the end of its range, so " + in_quotes(*options.size) +
                     " must be one number from " + std::to_string(least) + " up");
  }
  return shape.m;
}

}  // namespace

Nanos default_time_per_device(StudyKind kind) {
  return studies::find_kind(kind)->time_per_device;
}

StudyKind parse_study(std::string_view name) {
  if (const auto kind = from_word<StudyKind>(lower_case(trimmed(name)))) return *kind;
  const auto names = words_of(StudyKind{});
  throw Failure(ErrorCode::bad_argument, "There is no study " + in_quotes(name) + ": use " +
                                             list_of_choices({names.begin(), names.end()}) + ".");
}

bool suits(StudyKind kind, const DeviceInfo& device) {
  if (kind == StudyKind::cores) return device.is_processor();
  return device.type != DeviceType::host || kind == StudyKind::split || kind == StudyKind::devices;
}

std::vector<std::string> ignored_flags(StudyKind kind, const JobOptions& options) {
  const JobOptions plain;
  std::vector<std::string> flags;
  const auto add_if = [&](bool is_ignored, const char* flag) {
    if (is_ignored) flags.emplace_back(flag);
  };
  add_if(options.split.has_value(), "--split");
  add_if(options.beside_tuned, "--beside-tuned");
  if (runs_jobs(kind)) return flags;
  add_if(kind == StudyKind::calls && options.size, "--size");
  add_if(options.workload != plain.workload, "--workload");
  add_if(!options.capture.empty(), "--capture");
  add_if(options.batch != plain.batch, "--batch");
  add_if(options.precision != plain.precision, "--precision");
  add_if(options.kernel != plain.kernel, "--kernel");
  add_if(options.transfer != plain.transfer, "--transfer");
  add_if(options.repeat != plain.repeat, "--repeat");
  return flags;
}

StudyInfo plan_study(StudyKind kind, const JobOptions& options, Nanos time_per_device,
                     const std::vector<DeviceInfo>& listing) {
  StudyInfo info{kind, job_of(options), devices_of(kind, options, listing), largest_of(kind, options)};
  info.job.beside_tuned = false;
  if (!runs_jobs(kind)) info.job = {.cores = info.job.cores, .timeout = info.job.timeout};
  // An even split finds a core count or a precision that either device refuses.
  if (kind == StudyKind::split) {
    info.job = ready_to_split(info.job);
    check_plan(share_out(info.job, info.devices, {50, 50}), listing);
  }
  const DeviceInfo& widest = *std::ranges::max_element(info.devices, {}, &DeviceInfo::compute_units);
  if (kind == StudyKind::cores && info.job.cores > widest.compute_units)
    check_plan(alone(info.job, widest), listing);
  info.time_allowed = time_per_device * std::ssize(info.devices);
  info.version = version();
  info.unix_time = std::time(nullptr);
  return info;
}

Study run_study(const StudyInfo& info, const std::vector<DeviceInfo>& listing, const StudyHooks& hooks) {
  Study study{info};
  try {
    Bench bench(study, listing, hooks);
    studies::find_kind(info.kind)->explore(bench);
    bench.repeat();
    study.outcome = Outcome{};
  } catch (const Failure& failure) {
    study.outcome = Outcome{.error = failure.error()};
  }
  return study;
}

}  // namespace cltare
