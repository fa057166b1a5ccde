#include "core/model/plan.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/model/text.h"

namespace cltare {

std::vector<std::int64_t> share_rows(std::int64_t rows, std::span<const double> percents) {
  // Rounding the boundaries, not the shares, keeps the sum exact.
  const double total = std::accumulate(percents.begin(), percents.end(), 0.0);
  std::vector<std::int64_t> result;
  double percent_so_far = 0;
  std::int64_t rows_so_far = 0;
  for (const double percent : percents) {
    percent_so_far += percent;
    const std::int64_t boundary = std::llround(static_cast<double>(rows) * percent_so_far / total);
    result.push_back(boundary - rows_so_far);
    rows_so_far = boundary;
  }
  return result;
}

std::size_t Split::devices_used() const {
  return rows.size() - std::ranges::count(rows, 0);
}

std::vector<DeviceInfo> devices_of(const Plan& plan) {
  std::vector<DeviceInfo> devices;
  for (const Share& share : plan.shares) devices.push_back(share.device);
  return devices;
}

Plan with_split(Plan plan, const Split& split) {
  // In doubles, since the numbers may come from a damaged file.
  const double all = static_cast<double>(plan.shape.m) * static_cast<double>(plan.batch);
  if (split.rows.size() != plan.shares.size() || split.rows.empty() || std::ranges::min(split.rows) < 0 ||
      all <= 0 || std::accumulate(split.rows.begin(), split.rows.end(), 0.0) != all) {
    return plan;
  }
  for (std::size_t index = 0; index < split.rows.size(); ++index) {
    plan.shares[index].rows = split.rows[index];
    plan.shares[index].percent = 100 * static_cast<double>(split.rows[index]) / all;
  }
  plan.cores = split.cores;
  return plan;
}

std::string format_shape(const Shape& shape) {
  return join({std::to_string(shape.m), std::to_string(shape.n), std::to_string(shape.k)}, "×");
}

bool is_split(const Plan& plan) {
  return std::ranges::count_if(plan.shares, &Share::has_rows) > 1;
}

bool uses_opencl(const Plan& plan) {
  return std::ranges::any_of(plan.shares, &Share::runs_kernels);
}

bool overbooks_cores(const Plan& plan) {
  std::uint64_t wanted = 0;
  std::uint32_t present = 0;
  for (const Share& share : plan.shares) {
    if (!share.uses_cores()) continue;
    wanted += usable_units(share.device, plan.cores);
    present = std::max(present, share.device.compute_units);
  }
  return wanted > present;
}

std::string kernel_label(const Plan& plan) {
  if (plan.capture && plan.kernel != Kernel::file) return printable(plan.capture->kernel);
  return printable(plan.kernel == Kernel::file ? base_name(plan.kernel_file.path) : word(plan.kernel));
}

Plan share_out(Plan job, const std::vector<DeviceInfo>& devices, const std::vector<double>& percents) {
  const std::int64_t rows_per_piece = job.batch > 1 ? job.shape.m : 1;
  const auto counts = share_rows(job.rows() / rows_per_piece, percents);
  job.shares.clear();
  for (std::size_t index = 0; index < devices.size(); ++index) {
    job.shares.push_back({devices[index], percents[index], counts[index] * rows_per_piece});
  }
  return job;
}

Plan alone(const Plan& job, const DeviceInfo& device) {
  Plan plan = share_out(job, {device}, {100});
  if (!device.is_processor()) plan.cores = 0;
  return plan;
}

}  // namespace cltare
