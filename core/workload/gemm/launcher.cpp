#include "core/workload/gemm/launcher.h"

#include <fmt/core.h>

#include <chrono>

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
    return static_cast<std::size_t>(side == 0 ? length : pieces(length, side) * side);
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
  const std::int64_t rows = is_cpu ? pieces(16'384, n * k) : 1;
  const std::int64_t columns = is_cpu ? n : 1;
  const LineKernel line = build_line_kernel(
      device, kernels::gemm_small, "gemm_small", plan.precision,
      fmt::format(" -D M={} -D N={} -D K={} -D ROWS={} -D COLUMNS={}", m, n, k, rows, columns));
  const Grid grid = line.grid(pieces(pieces(batch.rows(), rows) * (n / columns), line.group));
  return [&device, line, grid, batch] {
    device.launch(*line.kernel, grid, {batch.rows(), Array::a, Array::b, Array::c});
  };
}

class TiledMultiply {
 public:
  TiledMultiply(OpenclDevice& device, const Plan& plan, const GemmBatch& batch)
      : device_(device), shape_(batch.shape), depth_(plan.batch > 1 ? batch.count : 0) {
    // A kernel's own limit, which its registers set, is known only once it is built.
    for (GemmDesign& design : gemm_designs(plan.kernel, plan, device.info())) {
      design_ = std::move(design);
      multiply_ = &device.build(design_.program, design_.kernel_name);
      if (design_.group_width * design_.group_height <= multiply_->largest_group) break;
    }
    if (design_.panel_width == 0) return;
    pack_ = &device.build(design_.program, "pack_b");
    device.make_scratch("packed B", static_cast<std::size_t>(packed_bytes(design_, batch, plan.precision)));
  }

  void operator()() const {
    if (pack_ != nullptr) {
      const auto items = static_cast<std::size_t>(pieces(shape_.k, rows_per_packing_item));
      device_.launch(*pack_, depth_ > 0 ? Grid{{items, 1, depth_}, {1, 1, 1}} : Grid{{items}, {1}},
                     {narrow(shape_.n), narrow(shape_.k), Array::b, Array::scratch});
    }
    const Block whole{0, 0, pieces(shape_.m, design_.tile_rows), pieces(shape_.n, design_.tile_columns)};
    if (device_.info().may_drive_display) {
      launch_paced(whole);
    } else {
      launch(whole);
    }
  }

 private:
  /// The same block of each matrix.
  void launch(const Block& block) const {
    const std::size_t width = design_.group_width;
    const std::size_t height = design_.group_height;
    device_.launch(
        *multiply_,
        {{block.columns * width, block.rows * height, depth_}, {width, height, depth_ > 0 ? 1U : 0U}},
        {narrow(shape_.m), narrow(shape_.n), narrow(shape_.k), Array::a,
         pack_ != nullptr ? Array::scratch : Array::b, Array::c, narrow(block.row * design_.tile_rows),
         narrow(block.column * design_.tile_columns)});
  }

  void launch_paced(const Block& whole) const {
    using Clock = std::chrono::steady_clock;
    LaunchPacer& pacer = multiply_->pacer;
    const auto matrices = std::max<std::int64_t>(static_cast<std::int64_t>(depth_), 1);
    const double flops_per_tile = Shape{design_.tile_rows * matrices, design_.tile_columns, shape_.k}.flops();
    const auto after = [&](const Block& previous) {
      return pacer.next(whole, previous, flops_per_tile, pieces(device_.info().compute_units, matrices));
    };
    Block block = after({});
    if (block != whole) device_.finish();  // Or the uploads would count as the first launch's time.
    while (block.row + block.rows < whole.rows || block.column + block.columns < whole.columns) {
      const Clock::time_point begin = Clock::now();
      launch(block);
      device_.finish();
      pacer.observe(flops_per_tile * static_cast<double>(block.groups()),
                    std::chrono::nanoseconds(Clock::now() - begin).count());
      block = after(block);
    }
    launch(block);
  }

  OpenclDevice& device_;
  Shape shape_;
  std::size_t depth_;  ///< The grid's third side, which only a batch has.
  GemmDesign design_;
  BuiltKernel* multiply_ = nullptr;
  const BuiltKernel* pack_ = nullptr;
};

}  // namespace

std::function<void()> prepare_multiply(OpenclDevice& device, const Plan& plan, const GemmBatch& batch) {
  if (plan.kernel == Kernel::file) return prepare_users_kernel(device, plan.kernel_file, batch.shape);
  if (plan.kernel == Kernel::tuned && is_small_batch(plan)) return prepare_small_batch(device, plan, batch);
  return TiledMultiply(device, plan, batch);
}

}  // namespace cltare
