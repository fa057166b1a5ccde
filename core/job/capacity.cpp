#include "core/job/capacity.h"

#include <algorithm>

#include "core/job/option_values.h"
#include "core/model/error.h"
#include "core/model/text.h"
#include "core/workload/description.h"

namespace cltare {
namespace {

/// Bytes, as doubles because the sums can pass 64 bits.
struct Footprint {
  double largest_buffer = 0;
  double arrays = 0;
};

Footprint footprint(const Plan& plan, const Part& part) {
  Footprint need;
  for (const double bytes : workload_of(plan).array_bytes(plan, part))
    need = {std::max(need.largest_buffer, bytes), need.arrays + bytes};
  return need;
}

void require_room(const Plan& plan, double needed, std::uint64_t limit, const std::string& what,
                  const std::string& device_id) {
  if (needed <= static_cast<double>(limit)) return;
  if (plan.capture) {
    throw Failure({ErrorCode::bad_argument,
                   "The capture is too large: it needs " + format_bytes(needed) + " " + what +
                       ", and the limit is " + format_bytes(static_cast<double>(limit)) + ".",
                   device_id});
  }
  throw Failure({ErrorCode::bad_argument,
                 "The size " + format_size(plan) +
                     (plan.batch > 1 ? " with a batch of " + std::to_string(plan.batch) : "") +
                     " is too large in " + std::string(word(plan.precision)) + ": it needs " +
                     format_bytes(needed) + " " + what + ", and the limit is " +
                     format_bytes(static_cast<double>(limit)) + ". Use a smaller size" +
                     (plan.batch > 1 ? " or batch." : "."),
                 device_id});
}

void check_core_limit(const DeviceInfo& device, std::uint32_t cores) {
  if (cores == 0 || cores == device.compute_units || !device.is_processor()) return;
  if (cores > device.compute_units) {
    reject_option(
        "core count", std::to_string(cores),
        label(device) + " has " + format_count(device.compute_units, "core") + ", so use no more than that");
  }
  if (!device.can_limit_cores) {
    reject_option("core count", std::to_string(cores),
                  "the driver of " + label(device) +
                      " can't make sub-devices, so use all, or start cltare under taskset");
  }
}

void check_cores(const Plan& plan) {
  if (plan.cores > 0 && std::ranges::none_of(plan.shares, &DeviceInfo::is_processor, &Share::device)) {
    reject_option("core count", std::to_string(plan.cores),
                  "it limits CPU devices and the job has none, so add one or use all");
  }
  for (const Share& share : plan.shares) {
    if (share.has_rows()) check_core_limit(share.device, plan.cores);
  }
}

void check_local_size(const KernelFile& file, const DeviceInfo& device) {
  const auto& sides = device.largest_group_sides;
  const auto width = static_cast<std::uint64_t>(file.local_width);
  const auto height = static_cast<std::uint64_t>(file.local_height);
  if (sides.size() < 2 || (width <= sides[0] && height <= sides[1] && width * height <= device.largest_group))
    return;
  throw Failure({ErrorCode::bad_argument,
                 "The local size '" + std::to_string(width) + "x" + std::to_string(height) +
                     "' is not allowed: " + label(device) + " takes at most " +
                     std::to_string(device.largest_group) + " work-items a group, and " +
                     std::to_string(sides[0]) + "x" + std::to_string(sides[1]) + " along the sides.",
                 device.id});
}

void check_capture(const Plan& plan, const CapturedLaunch& launch) {
  for (const Share& share : plan.shares) {
    if (share.has_rows() && !share.runs_kernels())
      reject_option("device", label(share.device),
                    "a capture runs only on OpenCL devices, so give this one no share");
  }
  if (!launch.has_source() && is_split(plan)) {
    throw Failure(ErrorCode::bad_argument,
                  "The kernel " + in_quotes(launch.kernel) +
                      " can't be split, since the capture has no source. Capture it again with --cold.");
  }
}

}  // namespace

void check_plan(const Plan& plan, const std::vector<DeviceInfo>& devices) {
  check_cores(plan);
  if (plan.capture) check_capture(plan, *plan.capture);
  double host_bytes = workload_of(plan).host_bytes(plan);
  for (const Part& part : parts_of(plan)) {
    const Share& share = plan.shares[part.position];
    const DeviceInfo& device = share.device;
    if (!share.runs_kernels()) continue;
    if (plan.precision == Precision::f64 && !device.has_f64) {
      throw Failure({ErrorCode::bad_argument,
                     "The precision 'f64' is not allowed: " + label(device) +
                         " has no double precision, so use f32 or another device.",
                     device.id});
    }
    check_local_size(plan.kernel_file, device);
    const Footprint need = footprint(plan, part);
    const double scratch = workload_of(plan).scratch_bytes(plan, share);
    require_room(plan, std::max(need.largest_buffer, scratch), device.largest_buffer_bytes,
                 "of memory in one buffer on " + label(device), device.id);
    require_room(plan, need.arrays + scratch, device.memory_bytes, "of memory on " + label(device),
                 device.id);
    if (device.shares_host_memory) host_bytes += need.arrays + scratch;
    const bool is_staged =
        is_pinned(plan.transfer) || (plan.transfer == Transfer::mapped && !device.shares_host_memory);
    if (is_staged) host_bytes += need.arrays;
  }
  if (const DeviceInfo* host = first_of_type(devices, DeviceType::host))
    require_room(plan, host_bytes, host->memory_bytes, "of the host's free memory", "");
}

std::optional<Error> refusal_of(const EngineTask& task, const std::vector<DeviceInfo>& devices) {
  try {
    if (const auto* plan = std::get_if<Plan>(&task)) check_plan(*plan, devices);
    if (const auto* probe = std::get_if<Probe>(&task)) check_core_limit(probe->device, probe->cores);
    return std::nullopt;
  } catch (const Failure& failure) {
    return failure.error();
  }
}

}  // namespace cltare
