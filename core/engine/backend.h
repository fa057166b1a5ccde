#pragma once

#include <memory>

#include "core/model/subject.h"
#include "core/record/track.h"
#include "core/workload/arrays.h"

namespace cltare {

enum class Profiling : std::uint8_t { on, off };

/// One device's part of a plan. The plan and the memory stay valid until `release`.
struct Assignment {
  const Plan* plan = nullptr;
  const Share* share = nullptr;
  Part part;
  const JobData* data = nullptr;
  std::vector<HostArray> arrays;
  std::uint64_t run = 0;  ///< Counts the engine's runs. An auto split opens a device several times in one.

  [[nodiscard]] bool is_host_timed() const { return share->is_host_timed(); }
  [[nodiscard]] std::uint32_t units() const { return usable_units(share->device, plan->cores); }
};

/// Runs workloads on one device, and keeps what is costly to make from one plan to the next. It is
/// used from one thread, in the order of its functions here. All throw Failure.
class Backend {
 public:
  virtual ~Backend() = default;

  /// Gets the device ready, with any host memory of its own that `stage_inputs` will fill.
  virtual void open(const Assignment& assignment) = 0;
  /// Not timed.
  virtual void stage_inputs() {}
  /// Builds the kernels and makes the buffers.
  virtual void prepare() {}
  /// Not timed. Needed once before computing without profiling.
  virtual void prepare_unprofiled() {}
  /// Not timed. Later iterations use this kernel instead of the plan's.
  virtual void switch_to(Kernel /*kernel*/) {}
  /// Not timed. Gives resident data that a kernel changes in place its first values again.
  virtual void restore_inputs() {}
  /// From inputs on the host to the result on the host. After the first time, resident data stays put.
  virtual void compute(Profiling profiling) = 0;
  /// Not timed. Records the commands that have finished.
  virtual void collect() {}
  /// Not timed. Leaves the result in the assignment's outputs, and poisons every other copy of it.
  virtual void hand_over_result() {}
  virtual void release() {}

  /// A probe takes the place of all the above.
  virtual void probe(const Probe& /*probe*/) {}
};

std::unique_ptr<Backend> make_host_backend(Track& track);
std::unique_ptr<Backend> make_opencl_backend(const DeviceInfo& device, Track& track);

}  // namespace cltare
