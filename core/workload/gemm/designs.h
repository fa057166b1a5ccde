// Which kernel multiplies on which device, and how it is built.
#pragma once

#include <string>
#include <vector>

#include "core/workload/devices.h"
#include "core/workload/gemm/gemm_batch.h"

namespace cltare {

/// The kernel whose name in a recording shows that the tensor cores were used.
constexpr std::string_view tensor_kernel = "gemm_mma";

/// How many rows of B one work-item of `pack_b` copies.
constexpr std::int64_t rows_per_packing_item = 16;

/// A built-in kernel with its parameters set.
struct GemmDesign {
  std::string kernel_name;
  ProgramText program;
  std::size_t group_width = 1;  ///< In work-items.
  std::size_t group_height = 1;
  Tiling tiling;  ///< The naive and the tiled kernel have only the tile's sides.
  bool is_from_tuning = false;
  bool packs_b = false;            ///< `pack_b` must run first.
  std::int64_t sums_per_item = 1;  ///< In `add_parts`.
};

GemmDesign tuned_design(const Tiling& tiling, const Plan& plan, const DeviceInfo& device);

/// The designs for a device's `rows` that fit its limits, best first. The last has groups of one item, which
/// always fit.
std::vector<GemmDesign> gemm_designs(Kernel kernel, const Plan& plan, std::int64_t rows,
                                     const DeviceInfo& device);

/// The room for B in panels. 0 if the design doesn't pack.
double packed_bytes(const GemmDesign& design, const GemmBatch& batch, Precision precision);

/// Whether the tuned kernel is gemm_small, which has no tiles and so no design.
bool is_small_batch(const Plan& plan);

}  // namespace cltare
