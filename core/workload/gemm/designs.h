// Which kernel multiplies on which device, and how its grid covers C.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/workload/devices.h"
#include "core/workload/gemm/gemm_batch.h"

namespace cltare {

/// A built-in kernel with its parameters set. None depends on the number of rows, so moving the split
/// compiles nothing.
struct GemmDesign {
  std::string kernel_name;
  ProgramText program;
  std::size_t group_width = 1;  ///< In work-items.
  std::size_t group_height = 1;
  std::int64_t tile_rows = 1;  ///< What one work-group computes of C.
  std::int64_t tile_columns = 1;

  std::int64_t panel_width = 0;  ///< Above 0 if `pack_b` must run first.
};

/// How many rows of B one work-item of `pack_b` copies.
constexpr std::int64_t rows_per_packing_item = 16;

/// The designs that fit the device's limits, best first. The last has groups of one item, which always fit.
std::vector<GemmDesign> gemm_designs(Kernel kernel, const Plan& plan, const DeviceInfo& device);

/// The room for B in panels. 0 if the design doesn't pack.
double packed_bytes(const GemmDesign& design, const GemmBatch& batch, Precision precision);

/// Whether the tuned kernel is gemm_small, which has no tiles and so no design.
bool is_small_batch(const Plan& plan);

}  // namespace cltare
