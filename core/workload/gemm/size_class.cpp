#include "core/workload/gemm/size_class.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/workload/gemm/defaults.h"
#include "core/workload/gemm/tilings.h"
#include "core/workload/kernel_building.h"
#include "core/workload/workload.h"

namespace cltare {
namespace {

/// A class holds the jobs for which its tile is the quickest. Stored results depend on these bounds, so they
/// stay as they are when the defaults change.
struct SizeClass {
  const char* name = "";
  std::int64_t tile_rows = 0;
  std::int64_t tile_columns = 0;
  double speed = 1;
  double at_once = 1;  ///< The groups that a unit needs for that speed.
};

std::string gpu_class(const Plan& job, const DeviceInfo& device) {
  std::vector<SizeClass> classes{{"small", 32, 32, 0.55}};
  if (job.precision == Precision::f32 && is_aligned(job.shape, job.precision, device)) {
    classes.insert(classes.end(), {{"medium", 64, 128, 0.93}, {"large", 128, 128, 1, 2}});
  } else {
    classes.push_back({"large", 64, 128});
  }
  const auto time = [&](const SizeClass& one) {
    const double tiles = static_cast<double>(ceil_div(job.shape.m, one.tile_rows) * job.batch) *
                         static_cast<double>(ceil_div(job.shape.n, one.tile_columns));
    return std::ceil(tiles / std::max(device.compute_units, 1U) / one.at_once) * one.at_once *
           static_cast<double>(one.tile_rows * one.tile_columns) / one.speed;
  };
  return std::ranges::min(classes, {}, time).name;
}

}  // namespace

std::string size_class(const Plan& plan, const Share& share) {
  const DeviceInfo& device = share.device;
  const Plan job = launched_job(plan);
  const std::int64_t rows =
      share.has_rows() ? ceil_div(share.rows, ceil_div(plan.rows(), job.rows())) : job.rows();
  const Tiling tiling = default_tilings(job, rows, device).front();
  const std::string prefix = std::string(tiling.design == TileDesign::tensor ? "tensor " : "") +
                             (is_aligned(job.shape, job.precision, device) ? "" : "unaligned ");
  if (is_thin(job.batch > 1 ? job.shape : Shape{rows, job.shape.n, job.shape.k}))
    return fmt::format("{}thin {}×{}", prefix, tiling.tile_rows, tiling.tile_columns);
  return prefix + (is_cpu(device) ? cpu_size(job, device).name : gpu_class(job, device));
}

}  // namespace cltare
