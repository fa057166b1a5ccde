// An OpenCL device's part of a multiply: upload, kernels, download.
#include <algorithm>
#include <map>

#include "core/engine/backend.h"
#include "core/engine/gemm_launcher.h"

namespace cltare {
namespace {

GemmBuffers make_buffers(const Context& context, const Operands& operands, cl_mem_flags flags) {
  const auto make = [&](const char* name, std::size_t bytes) {
    return Buffer{name, bytes, context.make_buffer(flags, bytes)};
  };
  return {make("A", operands.a.size()), make("B", operands.b.size()), make("C", operands.c.size())};
}

/// Host memory that the driver allocated, and so can copy from without staging.
struct PinnedMemory {
  GemmBuffers buffers;
  std::span<std::byte> a;
  std::span<std::byte> b;
  std::span<std::byte> c;
};

class OpenclBackend final : public Backend {
 public:
  OpenclBackend(const DeviceInfo& device, Track& track) : caller_(device, track) {}

  void open(const Assignment& assignment) override {
    assignment_ = assignment;
    transferred_ = assignment.operands;
    if (!context_) {
      context_ = std::make_unique<Context>(caller_, assignment.units);
      queue_ = std::make_unique<CommandQueue>(caller_, *context_, Profiling::on);
    }
    queue_->begin_plan(assignment.is_host_timed);
    if (assignment.plan->transfer != Transfer::pinned) return;
    pinned_ = std::make_unique<PinnedMemory>(PinnedMemory{
        make_buffers(*context_, assignment.operands, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR)});
    pinned_->a = queue_->pin(pinned_->buffers.a);
    pinned_->b = queue_->pin(pinned_->buffers.b);
    pinned_->c = queue_->pin(pinned_->buffers.c);
    queue_->finish();
    transferred_ = {pinned_->a, pinned_->b, pinned_->c};
  }

  void stage_inputs() override {
    if (!pinned_) return;
    std::ranges::copy(assignment_.operands.a, pinned_->a.begin());
    std::ranges::copy(assignment_.operands.b, pinned_->b.begin());
    poison(pinned_->c);
  }

  void prepare() override {
    switch_to(assignment_.plan->kernel);
    buffers_ = make_buffers(*context_, assignment_.operands, CL_MEM_READ_WRITE);
    // Drivers allocate on first use. Touching each buffer now keeps that cost out of the first upload and
    // the first kernel, and it leaves C poisoned.
    for (const Buffer* buffer : device_buffers()) {
      if (buffer->handle) queue_->poison(*buffer, CommandKind::first_touch);
    }
    queue_->finish();
  }

  void prepare_unprofiled() override {
    if (!unprofiled_queue_)
      unprofiled_queue_ = std::make_unique<CommandQueue>(caller_, *context_, Profiling::off);
  }

  void switch_to(Kernel kernel) override {
    const Plan& plan = *assignment_.plan;
    launcher_ = std::make_unique<GemmLauncher>(caller_, *context_, kernel, plan, assignment_.shape);
    // A kernel file has no argument for where a part of C begins, so it runs in one launch.
    const bool is_paced = caller_.device().may_drive_display && kernel != Kernel::file;
    pacer_ = is_paced ? &pacers_[{kernel, plan.precision}] : nullptr;
  }

  void multiply(Profiling profiling) override {
    CommandQueue& queue = profiling == Profiling::on ? *queue_ : *unprofiled_queue_;
    // A driver stages pageable memory before START and after END. Only a blocking call shows that time as
    // the transfer's.
    const cl_bool blocks = !pinned_ && !caller_.device().shares_host_memory ? CL_TRUE : CL_FALSE;
    queue.write(buffers_.a, transferred_.a.data(), blocks);
    queue.write(buffers_.b, transferred_.b.data(), blocks);
    launcher_->enqueue(queue, buffers_, pacer_);
    queue.read(buffers_.c, transferred_.c.data(), blocks);
    queue.finish();
  }

  void collect() override {
    if (queue_) queue_->collect();
  }

  void hand_over_result() override {
    if (pinned_) {
      std::ranges::copy(pinned_->c, assignment_.operands.c.begin());
      poison(pinned_->c);
    }
    queue_->poison(buffers_.c, CommandKind::fill);
    queue_->finish();
  }

  void release() override {
    if (pinned_) {
      queue_->unpin(pinned_->buffers.a, pinned_->a.data());
      queue_->unpin(pinned_->buffers.b, pinned_->b.data());
      queue_->unpin(pinned_->buffers.c, pinned_->c.data());
      queue_->finish();
      for (Buffer* buffer : {&pinned_->buffers.a, &pinned_->buffers.b, &pinned_->buffers.c}) {
        caller_.release(buffer->handle);
      }
      pinned_.reset();
    }
    for (Buffer* buffer : device_buffers()) caller_.release(buffer->handle);
    launcher_.reset();
  }

 private:
  std::array<Buffer*, 4> device_buffers() {
    return {&buffers_.a, &buffers_.b, &buffers_.c, &launcher_->scratch()};
  }

  Caller caller_;
  std::unique_ptr<Context> context_;
  std::unique_ptr<CommandQueue> queue_;
  std::unique_ptr<CommandQueue> unprofiled_queue_;
  std::map<std::pair<Kernel, Precision>, LaunchPacer> pacers_;

  // For one plan.
  Assignment assignment_;
  Operands transferred_;  ///< The host memory that the transfers use.
  std::unique_ptr<PinnedMemory> pinned_;
  GemmBuffers buffers_;
  std::unique_ptr<GemmLauncher> launcher_;
  LaunchPacer* pacer_ = nullptr;
};

}  // namespace

std::unique_ptr<Backend> make_opencl_backend(const DeviceInfo& device, Track& track) {
  return std::make_unique<OpenclBackend>(device, track);
}

}  // namespace cltare
