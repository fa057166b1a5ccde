// An OpenCL device's part of a job: upload, kernels, download.
#include "core/engine/calls_probe.h"
#include "core/engine/device_arrays.h"
#include "core/engine/events_probe.h"
#include "core/engine/pipeline.h"
#include "core/engine/stopwatch.h"
#include "core/engine/transfer_probe.h"
#include "core/engine/users_kernel.h"
#include "core/model/operations.h"
#include "kernels/sources.h"

namespace cltare {
namespace {

/// What is kept for one count of compute units, since a context holds one sub-device for good.
struct Units {
  Units(const Caller& caller, std::uint32_t count) : context(caller, count) {}

  Context context;
  QueueSet profiled{Profiling::on};
  QueueSet unprofiled{Profiling::off};
  std::unique_ptr<TransferProbe> transfer_probe;
  std::uint64_t last_run = 0;
};

class OpenclBackend final : public Backend, OpenclDevice {
 public:
  OpenclBackend(const DeviceInfo& device, Track& track) : caller_(device, track) {}

  void open(const Assignment& assignment) override {
    plan_ = *assignment.plan;
    is_host_timed_ = assignment.is_host_timed();
    part_ = assignment.part;
    data_ = assignment.data;
    const std::int64_t rows = part_.rows;
    const bool is_pipelined = plan_.transfer == Transfer::pipelined;
    choose_units(assignment.units());
    if (std::exchange(units_->last_run, assignment.run) != assignment.run && !plan_.capture)
      forget_if_it_includes(units_->context, plan_.kernel_file);
    units_->profiled.begin_plan(caller_, units_->context, is_host_timed_, is_pipelined);
    arrays_ = std::make_unique<DeviceArrays>(caller_, units_->context, main_queue(), plan_.transfer,
                                             assignment.arrays);
    chunks_ = {{plan_, rows}};
    if (!is_pipelined) return;
    chunks_ = built_in_workload_of(plan_).chunks(plan_, rows);
    pipeline_ = std::make_unique<Pipeline>(chunks_, arrays_->staged(), plan_.precision);
  }

  void stage_inputs() override { arrays_->stage_inputs(); }

  void prepare() override {
    switch_to(plan_.kernel);
    if (pipeline_) {
      pipeline_->make_buffers(units_->context, main_queue());
    } else {
      arrays_->make_buffers();
    }
    for (const auto& [array, buffer] : scratch_) main_queue().poison(buffer, CommandKind::first_touch);
    main_queue().finish();
  }

  void prepare_unprofiled() override {
    units_->unprofiled.begin_plan(caller_, units_->context, is_host_timed_, pipeline_ != nullptr);
  }

  void switch_to(Kernel kernel) override {
    enqueue_kernels_.clear();
    for (Chunk& chunk : chunks_) {
      chunk.job.kernel = kernel;
      enqueue_kernels_.push_back(
          workload_of(plan_).prepare(*this, chunk.job, {part_.first, chunk.rows}, *data_));
    }
  }

  void restore_inputs() override {
    arrays_->restore_inputs();
    if (!plan_.is_experiment || info().is_processor()) return;
    // A GPU dozes off meanwhile, and waking up would add up to 20 µs to the launch's own time.
    const LoadedKernel& empty =
        units_->context.kernel({std::string(kernels::empty), "-D NAME=empty"}, "empty");
    caller_.call(CLTARE_CL(clSetKernelArg), empty.handle.get(), 0U, sizeof(cl_mem), nullptr);
    main_queue().launch(empty, {{1}});
    main_queue().finish();
  }

  void compute(Profiling profiling) override {
    QueueSet& queues = profiling == Profiling::on ? units_->profiled : units_->unprofiled;
    current_queue_ = &queues[QueueRole::main];
    if (pipeline_) {
      pipeline_->run(queues, [this](std::size_t chunk) {
        current_chunk_ = chunk;
        enqueue_kernels_[chunk]();
      });
      return;
    }
    arrays_->upload(*current_queue_);
    enqueue_kernels_.front()();
    arrays_->download(*current_queue_);
    finish();
  }

  void collect() override {
    if (units_ == nullptr) return;
    units_->profiled.collect();
    units_->unprofiled.collect();
  }

  void hand_over_result() override {
    if (pipeline_) pipeline_->poison_results(main_queue());
    arrays_->hand_over_result();
  }

  void release() override {
    arrays_->release();
    if (pipeline_) pipeline_->release(caller_);
    for (auto& [array, buffer] : scratch_) caller_.release(buffer.handle);
    scratch_.clear();
    pipeline_.reset();
    arrays_.reset();
  }

  void probe(const Probe& probe) override {
    const std::uint32_t units = usable_units(probe.device, probe.cores);
    const bool is_first = !by_units_.contains(units);
    const Nanos start_up = time_of([&] { choose_units(units); });
    if (probe.kind == Probe::Kind::calls) {
      if (is_first) caller_.track().add(Timings{std::string(operations::start_up), {start_up}});
      probe_calls(caller_, units_->context, probe.timer_fault.empty());
      return;
    }
    if (probe.kind == Probe::Kind::events) {
      probe_events(caller_, units_->context);
      return;
    }
    auto& transfers = units_->transfer_probe;
    if (!transfers || transfers->room() != probe.room) {
      transfers.reset();  // First, so that both never need room together.
      transfers = std::make_unique<TransferProbe>(caller_, units_->context, probe.room);
    }
    transfers->measure(probe.bytes);
  }

 private:
  void choose_units(std::uint32_t count) {
    units_ = &by_units_.try_emplace(count, caller_, count).first->second;
  }

  CommandQueue& main_queue() { return units_->profiled[QueueRole::main]; }

  [[nodiscard]] const DeviceInfo& info() const override { return caller_.device(); }
  BuiltKernel& build(const ProgramText& text, const std::string& name) override {
    return units_->context.kernel(text, name);
  }
  BuiltKernel& build(const KernelFile& file) override {
    return build_users_kernel(caller_, units_->context, file);
  }

  void make_scratch(Array array, std::size_t bytes) override {
    if (scratch_.contains(array) && scratch_[array].bytes >= bytes) return;
    scratch_[array] = {array == Array::packed_b ? "packed B" : "partial sums", bytes,
                       units_->context.make_buffer(CL_MEM_READ_WRITE, bytes)};
  }

  void launch(const BuiltKernel& kernel, const Grid& grid, const Grid::Sides& offset,
              std::span<const Argument> arguments) override {
    const auto& loaded = static_cast<const LoadedKernel&>(kernel);
    cl_uint index = 0;
    for (const Argument& argument : arguments) {
      std::visit([&](auto value) { set_argument(loaded.handle.get(), index++, value); }, argument);
    }
    current_queue_->launch(loaded, grid, offset);
  }

  void finish() override { current_queue_->finish(); }

  void set_argument(cl_kernel kernel, cl_uint index, std::integral auto value) const {
    caller_.call(CLTARE_CL(clSetKernelArg), kernel, index, sizeof value, &value);
  }

  [[nodiscard]] const Buffer& buffer(Array array) const {
    if (scratch_.contains(array)) return scratch_.at(array);
    return pipeline_ ? pipeline_->buffer(current_chunk_, array) : arrays_->buffer(array);
  }

  void set_argument(cl_kernel kernel, cl_uint index, Array array) const {
    cl_mem handle = buffer(array).handle.get();
    caller_.call(CLTARE_CL(clSetKernelArg), kernel, index, sizeof(cl_mem), &handle);
  }

  void set_argument(cl_kernel kernel, cl_uint index, const KernelArgument* argument) {
    const void* handle = arrays_->handle_for(*argument);
    const auto set = [&](std::size_t bytes, const void* value) {
      caller_.call(CLTARE_CL(clSetKernelArg), kernel, index, bytes, value);
    };
    if (handle != nullptr) {
      set(sizeof handle, static_cast<const void*>(&handle));
    } else if (argument->kind == KernelArgument::Kind::local) {
      set(argument->bytes, nullptr);
    } else {
      set(argument->value.size(), argument->value.data());
    }
  }

  Caller caller_;
  std::map<std::uint32_t, Units> by_units_;

  // For one plan.
  Units* units_ = nullptr;
  Plan plan_;
  Part part_;
  const JobData* data_ = nullptr;
  bool is_host_timed_ = false;
  std::vector<Chunk> chunks_;                           ///< Just one, unless the transfers are pipelined.
  std::vector<std::function<void()>> enqueue_kernels_;  ///< For each chunk.
  std::unique_ptr<DeviceArrays> arrays_;
  std::unique_ptr<Pipeline> pipeline_;
  std::map<Array, Buffer> scratch_;
  std::size_t current_chunk_ = 0;
  CommandQueue* current_queue_ = nullptr;
};

}  // namespace

std::unique_ptr<Backend> make_opencl_backend(const DeviceInfo& device, Track& track) {
  return std::make_unique<OpenclBackend>(device, track);
}

}  // namespace cltare
