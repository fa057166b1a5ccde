#include "core/engine/gemm_launcher.h"

#include "core/engine/users_kernel.h"

namespace cltare {
namespace {

std::int64_t pieces(std::int64_t length, std::int64_t piece) {
  return (length + piece - 1) / piece;
}

cl_int narrow(std::int64_t side) {
  return static_cast<cl_int>(side);
}

}  // namespace

GemmLauncher::GemmLauncher(const Caller& caller, Context& context, Kernel kernel, const Plan& plan,
                           const Shape& shape)
    : caller_(caller), shape_(shape) {
  if (kernel == Kernel::file) {
    multiply_ = &build_users_kernel(caller, context, plan.kernel_file);
    users_grid_ = users_grid(plan.kernel_file, shape);
    return;
  }
  // A kernel's own limit, which its registers set, is known only once it is built.
  for (GemmDesign& design : gemm_designs(kernel, plan, caller.device())) {
    design_ = std::move(design);
    multiply_ = &context.kernel(design_.source, design_.options, design_.kernel_name);
    if (design_.group_side * design_.group_side <= multiply_->largest_group) break;
  }
  if (design_.panel_width > 0) {
    pack_ = &context.kernel(design_.source, design_.options, "pack_b");
    const std::size_t bytes =
        pieces(shape.n, design_.panel_width) * design_.panel_width * shape.k * element_bytes(plan.precision);
    panels_ = {"packed B", bytes, context.make_buffer(CL_MEM_READ_WRITE, bytes)};
  }
}

template <class... Arguments>
void GemmLauncher::set_arguments(const BuiltKernel& kernel, const Arguments&... arguments) const {
  cl_uint index = 0;
  // NOLINTNEXTLINE(bugprone-sizeof-expression): a buffer is passed as its handle, which is a pointer.
  (caller_.call(CLTARE_CL(clSetKernelArg), kernel.handle.get(), index++, sizeof arguments, &arguments), ...);
}

void GemmLauncher::launch(CommandQueue& queue, const GemmBuffers& buffers, const Block& block) const {
  const Buffer& b = pack_ != nullptr ? panels_ : buffers.b;
  set_arguments(*multiply_, narrow(shape_.m), narrow(shape_.n), narrow(shape_.k), buffers.a.handle.get(),
                b.handle.get(), buffers.c.handle.get(), narrow(block.row * design_.tile_rows),
                narrow(block.column * design_.tile_columns));
  const std::size_t side = design_.group_side;
  queue.launch(*multiply_, {{block.columns * side, block.rows * side}, {side, side}});
}

void GemmLauncher::enqueue(CommandQueue& queue, const GemmBuffers& buffers, LaunchPacer* pacer) const {
  if (users_grid_) {
    set_arguments(*multiply_, narrow(shape_.m), narrow(shape_.n), narrow(shape_.k), buffers.a.handle.get(),
                  buffers.b.handle.get(), buffers.c.handle.get());
    queue.launch(*multiply_, *users_grid_);
    return;
  }
  if (pack_ != nullptr) {
    set_arguments(*pack_, narrow(shape_.n), narrow(shape_.k), buffers.b.handle.get(), panels_.handle.get());
    queue.launch(*pack_, {{static_cast<std::size_t>(pieces(shape_.k, rows_a_packing_item))}, {1}});
  }

  const Block whole{0, 0, pieces(shape_.m, design_.tile_rows), pieces(shape_.n, design_.tile_columns)};
  const double flops_a_group = Shape{design_.tile_rows, design_.tile_columns, shape_.k}.flops();
  const auto after = [&](const Block& previous) {
    return pacer->next(whole, previous, flops_a_group, caller_.device().compute_units);
  };
  Block block = pacer != nullptr ? after({}) : whole;
  if (block != whole) queue.finish();  // Or the uploads would count as the first launch's time.
  while (block.row + block.rows < whole.rows || block.column + block.columns < whole.columns) {
    const Nanos begin = host_time();
    launch(queue, buffers, block);
    queue.finish();
    pacer->observe(flops_a_group * static_cast<double>(block.groups()), host_time() - begin);
    block = after(block);
  }
  launch(queue, buffers, block);
}

}  // namespace cltare
