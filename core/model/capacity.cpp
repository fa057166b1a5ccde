#include "core/model/capacity.h"

#include <algorithm>

#include "core/model/error.h"
#include "core/model/text.h"

namespace cltare {
namespace {

/// Bytes, as doubles because the products can pass 64 bits.
struct Footprint {
  double largest_buffer = 0;
  double matrices = 0;
  double packing = 0;
};

double matrix_bytes(const Plan& plan, std::int64_t rows, std::int64_t columns) {
  return static_cast<double>(rows) * static_cast<double>(columns) *
         static_cast<double>(element_bytes(plan.precision));
}

Footprint footprint(const Plan& plan, const Shape& shape) {
  const double a = matrix_bytes(plan, shape.m, shape.k);
  const double b = matrix_bytes(plan, shape.k, shape.n);
  const double c = matrix_bytes(plan, shape.m, shape.n);
  return {std::max({a, b, c}), a + b + c};
}

Footprint device_footprint(const Plan& plan, const Share& share) {
  Footprint need = footprint(plan, plan.shape_of(share));
  if ((plan.kernel == Kernel::tuned || plan.beside_tuned) && share.device.type == DeviceType::cpu) {
    const std::int64_t width = panel_width(share.device, plan.precision);
    need.packing = matrix_bytes(plan, plan.shape.k, (plan.shape.n + width - 1) / width * width);
    need.largest_buffer = std::max(need.largest_buffer, need.packing);
  }
  return need;
}

void require_room(const Plan& plan, double needed, std::uint64_t limit, const std::string& what,
                  const std::string& device_id) {
  if (needed <= static_cast<double>(limit)) return;
  throw Failure({ErrorCode::bad_argument,
                 "The size " + format_shape(plan.shape) + " is too large in " +
                     std::string(word(plan.precision)) + ": it needs " + format_bytes(needed) + " " + what +
                     ", and the limit is " + format_bytes(static_cast<double>(limit)) +
                     ". Use a smaller size.",
                 device_id});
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

}  // namespace

std::int64_t panel_width(const DeviceInfo& device, Precision precision) {
  const std::int64_t vector_bytes = device.float_lanes >= 16 ? 64 : 32;
  return 2 * vector_bytes / static_cast<std::int64_t>(element_bytes(precision));
}

void check_capacity(const Plan& plan, const std::vector<DeviceInfo>& devices) {
  // The verifier keeps a few vectors of doubles along each side.
  constexpr double verifier_bytes_a_side = 3 * sizeof(double);
  double host_bytes = footprint(plan, plan.shape).matrices +
                      verifier_bytes_a_side * static_cast<double>(plan.shape.m + plan.shape.n + plan.shape.k);
  for (const Share& share : plan.shares) {
    const DeviceInfo& device = share.device;
    if (!share.runs_kernels()) continue;
    if (plan.precision == Precision::f64 && !device.has_f64) {
      throw Failure({ErrorCode::bad_argument,
                     "The precision 'f64' is not allowed: " + label(device) +
                         " has no double precision, so use f32 or another device.",
                     device.id});
    }
    check_local_size(plan.kernel_file, device);
    const Footprint need = device_footprint(plan, share);
    require_room(plan, need.largest_buffer, device.largest_buffer_bytes,
                 "of memory in one buffer on " + label(device), device.id);
    require_room(plan, need.matrices + need.packing, device.memory_bytes, "of memory on " + label(device),
                 device.id);
    if (device.shares_host_memory) host_bytes += need.matrices + need.packing;
    if (plan.transfer == Transfer::pinned) host_bytes += need.matrices;
  }
  const auto host = std::ranges::find(devices, DeviceType::host, &DeviceInfo::type);
  if (host != devices.end())
    require_room(plan, host_bytes, host->memory_bytes, "of the host's free memory", "");
}

}  // namespace cltare
