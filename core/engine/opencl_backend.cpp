// An OpenCL device's part of a job: upload, kernels, download.
#include "core/engine/device_arrays.h"
#include "core/engine/probes/calls_probe.h"
#include "core/engine/probes/stopwatch.h"
#include "core/engine/probes/transfer_probe.h"
#include "core/engine/users_kernel.h"
#include "core/model/operations.h"

namespace cltare {
namespace {

class OpenclBackend final : public Backend, OpenclDevice {
 public:
  OpenclBackend(const DeviceInfo& device, Track& track) : caller_(device, track) {}

  void open(const Assignment& assignment) override {
    plan_ = *assignment.plan;
    rows_ = assignment.share->rows;
    make_context(assignment);
    if (!queue_) queue_ = std::make_unique<CommandQueue>(caller_, *context_, Profiling::on);
    queue_->begin_plan(assignment.is_host_timed());
    arrays_ =
        std::make_unique<DeviceArrays>(caller_, *context_, *queue_, plan_.transfer, assignment.operands);
  }

  void stage_inputs() override { arrays_->stage_inputs(); }

  void prepare() override {
    switch_to(plan_.kernel);
    arrays_->make_buffers();
    if (scratch_.handle) queue_->poison(scratch_, CommandKind::first_touch);
    queue_->finish();
  }

  void prepare_unprofiled() override {
    if (!unprofiled_queue_)
      unprofiled_queue_ = std::make_unique<CommandQueue>(caller_, *context_, Profiling::off);
  }

  void switch_to(Kernel kernel) override {
    plan_.kernel = kernel;
    enqueue_kernels_ = workload_of(plan_).prepare(*this, plan_, rows_);
  }

  void compute(Profiling profiling) override {
    current_queue_ = profiling == Profiling::on ? queue_.get() : unprofiled_queue_.get();
    arrays_->upload(*current_queue_);
    enqueue_kernels_();
    arrays_->download(*current_queue_);
    finish();
  }

  void collect() override {
    if (queue_) queue_->collect();
  }

  void hand_over_result() override { arrays_->hand_over_result(); }

  void release() override {
    arrays_->release();
    caller_.release(scratch_.handle);
    arrays_.reset();
  }

  void probe(const Assignment& assignment) override {
    const bool is_first = !context_;
    const Nanos start_up = time_of([&] { make_context(assignment); });
    const Probe& probe = assignment.plan->probe;
    if (probe.kind == Probe::Kind::calls) {
      if (is_first) caller_.track().add(Timings{std::string(operations::start_up), {start_up}});
      probe_calls(caller_, *context_, !assignment.is_host_timed());
      return;
    }
    if (!transfer_probe_ || transfer_probe_->room() != probe.room) {
      transfer_probe_.reset();  // First, so that both never need room together.
      transfer_probe_ = std::make_unique<TransferProbe>(caller_, *context_, probe.room);
    }
    transfer_probe_->measure(probe.bytes);
  }

 private:
  void make_context(const Assignment& assignment) {
    if (!context_) context_ = std::make_unique<Context>(caller_, assignment.units());
  }

  [[nodiscard]] const DeviceInfo& info() const override { return caller_.device(); }
  BuiltKernel& build(const ProgramText& text, const std::string& name) override {
    return context_->kernel(text, name);
  }
  BuiltKernel& build(const KernelFile& file) override { return build_users_kernel(caller_, *context_, file); }

  void make_scratch(const char* name, std::size_t bytes) override {
    scratch_ = {name, bytes, context_->make_buffer(CL_MEM_READ_WRITE, bytes)};
  }

  void launch(const BuiltKernel& kernel, const Grid& grid,
              std::initializer_list<Argument> arguments) override {
    const auto& loaded = static_cast<const LoadedKernel&>(kernel);
    cl_uint index = 0;
    for (const Argument& argument : arguments) {
      std::visit([&](auto value) { set_argument(loaded.handle.get(), index++, value); }, argument);
    }
    current_queue_->launch(loaded, grid);
  }

  void finish() override { current_queue_->finish(); }

  void set_argument(cl_kernel kernel, cl_uint index, std::integral auto value) const {
    caller_.call(CLTARE_CL(clSetKernelArg), kernel, index, sizeof value, &value);
  }

  void set_argument(cl_kernel kernel, cl_uint index, Array array) const {
    cl_mem handle = (array == Array::scratch ? scratch_ : arrays_->buffer(array)).handle.get();
    caller_.call(CLTARE_CL(clSetKernelArg), kernel, index, sizeof(cl_mem), &handle);
  }

  Caller caller_;
  std::unique_ptr<Context> context_;
  std::unique_ptr<CommandQueue> queue_;
  std::unique_ptr<CommandQueue> unprofiled_queue_;
  std::unique_ptr<TransferProbe> transfer_probe_;

  // For one plan.
  Plan plan_;
  std::int64_t rows_ = 0;
  std::unique_ptr<DeviceArrays> arrays_;
  Buffer scratch_;
  std::function<void()> enqueue_kernels_;
  CommandQueue* current_queue_ = nullptr;
};

}  // namespace

std::unique_ptr<Backend> make_opencl_backend(const DeviceInfo& device, Track& track) {
  return std::make_unique<OpenclBackend>(device, track);
}

}  // namespace cltare
