#pragma once

#include <vector>

#include "core/workload/gemm/gemm_batch.h"
#include "core/workload/gemm/schedule.h"

namespace cltare {

std::vector<Tiling> gpu_tilings(const Plan& job, std::int64_t rows, const DeviceInfo& device);
Schedule gpu_schedule(const Tiling& tiling, const GemmBatch& batch, Precision precision,
                      const DeviceInfo& device);

}  // namespace cltare
