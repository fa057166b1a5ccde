#pragma once

#include "core/workload/gemm/gemm_batch.h"
#include "core/workload/gemm/schedule.h"

namespace cltare {

struct CpuSize {
  const char* name = "";  ///< Of the class under which tuning results are stored.
  Tiling tiling;
  double speed = 1;  ///< With enough tiles for every core, against the others.
};

/// For a job that is not thin.
CpuSize cpu_size(const Plan& job, const DeviceInfo& device);

Tiling cpu_tiling(const Plan& job, std::int64_t rows, const DeviceInfo& device);
Schedule cpu_schedule(const Tiling& tiling, const GemmBatch& batch, std::int64_t cores);

}  // namespace cltare
