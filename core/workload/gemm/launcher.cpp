#include "core/workload/gemm/launcher.h"

#include <fmt/format.h>

#include "core/model/error.h"
#include "core/workload/gemm/defaults.h"
#include "core/workload/kernel_building.h"
#include "kernels/sources.h"

namespace cltare {
namespace {

std::int32_t narrow(std::int64_t side) {
  return static_cast<std::int32_t>(side);
}

/// A kernel file has no argument for where a part of C begins, so it runs in one launch.
std::function<void()> prepare_users_kernel(OpenclDevice& device, const KernelFile& file, const Shape& shape) {
  const auto rounded = [](std::int64_t length, std::int64_t side) {
    return static_cast<std::size_t>(side == 0 ? length : ceil_div(length, side) * side);
  };
  const Grid grid{{rounded(shape.n, file.local_width), rounded(shape.m, file.local_height)},
                  {static_cast<std::size_t>(file.local_width), static_cast<std::size_t>(file.local_height)}};
  return [&device, &kernel = device.build(file), grid, shape] {
    device.launch(kernel, grid,
                  {narrow(shape.m), narrow(shape.n), narrow(shape.k), Array::a, Array::b, Array::c});
  };
}

/// At most 16 operations for each byte, so memory limits how long its one launch can be.
std::function<void()> prepare_small_batch(OpenclDevice& device, const Plan& plan, const GemmBatch& batch) {
  const auto [m, n, k] = batch.shape;
  const bool is_cpu = device.info().type == DeviceType::cpu;
  const std::int64_t rows = is_cpu ? ceil_div(16'384, n * k) : 1;
  const std::int64_t columns = is_cpu ? n : 1;
  const LineKernel line = build_line_kernel(
      device, kernels::gemm_small, "gemm_small", plan.precision,
      fmt::format(" -D M={} -D N={} -D K={} -D ROWS={} -D COLUMNS={}", m, n, k, rows, columns));
  const Grid grid = line.grid(ceil_div(ceil_div(batch.rows(), rows) * (n / columns), line.group));
  return [&device, line, grid, batch] {
    device.launch(*line.kernel, grid, {batch.rows(), Array::a, Array::b, Array::c});
  };
}

struct BuiltDesign : GemmDesign {
  BuiltKernel* kernel = nullptr;
};

/// Null if the tensor kernel, which alone is not portable, doesn't build.
BuiltKernel* try_to_build(OpenclDevice& device, const GemmDesign& design) {
  try {
    return &device.build(design.program, design.kernel_name);
  } catch (const Failure& failure) {
    if (design.tiling.design == TileDesign::tensor && failure.error().code == ErrorCode::build_failed)
      return nullptr;
    throw;
  }
}

/// What a kernel's registers allow is known only once it is built. One that spills them is passed over for
/// as long as the next spills less, unless it has been measured as the fastest.
BuiltDesign build_best(OpenclDevice& device, const Plan& plan, const GemmBatch& batch) {
  // NVIDIA's driver gives 256 as any kernel's limit, though it compiles for the size that a kernel requires.
  const bool always_fits = plan.kernel == Kernel::tuned && device.info().vendor_id == nvidia_vendor;
  BuiltDesign best;
  for (const GemmDesign& design : gemm_designs(plan.kernel, plan, batch.rows(), device.info())) {
    const std::size_t items = design.group_width * design.group_height;
    if (best.kernel != nullptr && items == 1) break;
    BuiltKernel* kernel = try_to_build(device, design);
    if (kernel == nullptr || (!always_fits && items > std::max<std::size_t>(kernel->largest_group, 1)))
      continue;
    if (best.kernel != nullptr && kernel->spilled_bytes == best.kernel->spilled_bytes) break;
    if (best.kernel == nullptr || kernel->spilled_bytes < best.kernel->spilled_bytes) best = {design, kernel};
    if (kernel->spilled_bytes == 0 || design.is_from_tuning || plan.kernel != Kernel::tuned) break;
  }
  return best;
}

/// For the naive and the tiled kernel, whose grid has the shape of C.
std::function<void()> prepare_plain(OpenclDevice& device, const Plan& plan, const GemmBatch& batch) {
  const BuiltDesign design = build_best(device, plan, batch);
  const std::size_t depth = plan.batch > 1 ? batch.count : 0;
  return [&device, &kernel = *design.kernel, side = design.tiling.tile_rows, batch, depth] {
    const Shape& shape = batch.shape;
    const auto items = static_cast<std::size_t>(side);
    launch_in_blocks(device, kernel.pacer, {0, 0, ceil_div(shape.m, side), ceil_div(shape.n, side)},
                     Shape{side * batch.count, side, shape.k}.flops(),
                     ceil_div(device.info().compute_units, batch.count), [&](const Block& block) {
                       device.launch(kernel,
                                     {{block.columns * items, block.rows * items, depth},
                                      {items, items, depth > 0 ? 1U : 0U}},
                                     {narrow(shape.m), narrow(shape.n), narrow(shape.k), Array::a, Array::b,
                                      Array::c, narrow(block.row * side), narrow(block.column * side)});
                     });
  };
}

class TunedMultiply {
 public:
  TunedMultiply(OpenclDevice& device, const Plan& plan, const GemmBatch& batch)
      : device_(device),
        batch_(batch),
        design_(build_best(device, plan, batch)),
        schedule_(schedule_for(design_.tiling, plan, batch, device.info())) {
    if (design_.packs_b) {
      pack_ = &device.build(design_.program, "pack_b");
      device.make_scratch(Array::packed_b,
                          static_cast<std::size_t>(packed_bytes(design_, batch, plan.precision)));
    }
    if (schedule_.split_tiles > 0) {
      add_parts_ = &device.build(design_.program, "add_parts");
      device.make_scratch(Array::partial_sums,
                          schedule_.partial_sums(design_.tiling) * element_bytes(plan.precision));
    }
  }

  void operator()() const {
    if (pack_ != nullptr) pack();
    const Shape tile{design_.tiling.tile_rows, design_.tiling.tile_columns,
                     schedule_.whole_tiles > 0 ? batch_.shape.k : schedule_.part_depth};
    launch_in_blocks(device_, design_.kernel->pacer, {0, 0, 1, schedule_.groups()}, tile.flops(),
                     device_.info().compute_units, [this](const Block& block) { multiply(block); });
    if (add_parts_ != nullptr) add_parts();
  }

 private:
  void pack() const {
    const auto items = static_cast<std::size_t>(ceil_div(batch_.shape.k, rows_per_packing_item));
    device_.launch(*pack_, {{items, static_cast<std::size_t>(batch_.count)}, {1, 1}},
                   {narrow(batch_.shape.n), narrow(batch_.shape.k), Array::b, Array::packed_b});
  }

  void multiply(const Block& block) const {
    const Shape& shape = batch_.shape;
    device_.launch(*design_.kernel, {{block.columns * design_.group_width}, {design_.group_width}},
                   {narrow(shape.m), narrow(shape.n), narrow(shape.k), Array::a,
                    pack_ != nullptr ? Array::packed_b : Array::b, Array::c,
                    add_parts_ != nullptr ? Array::partial_sums : Array::c, narrow(schedule_.whole_tiles),
                    narrow(schedule_.split_tiles), narrow(schedule_.part_depth), narrow(block.column)});
  }

  void add_parts() const {
    const auto items = static_cast<std::int64_t>(design_.group_width);
    const std::int64_t elements =
        std::min(batch_.shape.m, design_.tiling.tile_rows) * design_.tiling.tile_columns;
    // Items share an element until there are enough of them to fill a GPU, or each has only a few parts.
    const std::int64_t enough = std::int64_t{512} * device_.info().compute_units * design_.sums_per_item;
    std::int64_t ways = 1;
    while (ways < 32 && items % (2 * ways) == 0 && 4 * ways < schedule_.parts &&
           elements * schedule_.split_tiles * ways < enough)
      ways *= 2;
    const auto across =
        static_cast<std::size_t>(ceil_div(elements, items / ways * design_.sums_per_item) * items);
    device_.launch(*add_parts_,
                   {{across, static_cast<std::size_t>(schedule_.split_tiles)}, {design_.group_width, 1}},
                   {narrow(batch_.shape.m), narrow(batch_.shape.n), Array::c, Array::partial_sums,
                    narrow(schedule_.whole_tiles), narrow(schedule_.split_tiles), narrow(schedule_.parts),
                    narrow(ways)});
  }

  OpenclDevice& device_;
  GemmBatch batch_;
  BuiltDesign design_;
  Schedule schedule_;
  const BuiltKernel* pack_ = nullptr;
  const BuiltKernel* add_parts_ = nullptr;
};

}  // namespace

std::function<void()> prepare_multiply(OpenclDevice& device, const Plan& plan, const GemmBatch& batch) {
  if (plan.kernel == Kernel::file) return prepare_users_kernel(device, plan.kernel_file, batch.shape);
  if (plan.kernel != Kernel::tuned) return prepare_plain(device, plan, batch);
  if (is_small_batch(plan)) return prepare_small_batch(device, plan, batch);
  return TunedMultiply(device, plan, batch);
}

}  // namespace cltare
