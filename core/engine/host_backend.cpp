// The host device: OpenBLAS or plain loops, straight on the host's arrays.
#include <algorithm>
#include <utility>

#include "core/engine/backend.h"
#include "core/engine/openblas.h"
#include "core/engine/thread_pool.h"
#include "core/model/api_functions.h"

namespace cltare {
namespace {

class HostBackend final : public Backend, HostDevice {
 public:
  explicit HostBackend(Track& track) : track_(track) {}

  void open(const Assignment& assignment) override {
    assignment_ = assignment;
    operands_ = operands_of(assignment.arrays);
    const BuiltInWorkload& workload = built_in_workload_of(*assignment.plan);
    if (!workload.facts().is_vector && !std::exchange(is_loaded_, true)) {
      track_.call(loading_openblas, [] {
        load_openblas();
        return 0;
      });
    }
    limit_blas(assignment.units());
    routine_ = workload.prepare_on_host(*this, *assignment.plan, assignment.share->rows, operands_);
  }

  /// The routine is recorded as a call, and as a kernel without timestamps that ran for just that call.
  void compute(Profiling profiling) override {
    const auto routine = [&] {
      routine_.run();
      return 0;
    };
    const Call call = track_.call(routine_.name, routine, {QueueRole::main, true});
    if (profiling == Profiling::off) return;
    finished_ = {{.id = call.command, .queue = call.queue, .kind = CommandKind::kernel, .ended_by = call.end},
                 routine_.name};
  }

  void collect() override {
    if (finished_) track_.add(*finished_);
    finished_.reset();
  }

 private:
  [[nodiscard]] std::size_t threads() const override { return std::max(assignment_.units(), 1U); }

  void in_parallel(std::int64_t count, std::int64_t least_each, const Task& task) override {
    const auto used = std::clamp<std::int64_t>(count / std::max<std::int64_t>(least_each, 1), 1,
                                               static_cast<std::int64_t>(threads()));
    limit_blas(1);
    pool_.run(used, [&](std::size_t thread) {
      const auto index = static_cast<std::int64_t>(thread);
      task(count * index / used, count * (index + 1) / used, thread);
    });
    limit_blas(assignment_.units());
  }

  void multiply(const Shape& shape, Precision precision, const Operands& operands) override {
    openblas_multiply(shape, precision, operands);
  }

  void limit_blas(std::uint32_t count) const {
    if (is_loaded_) limit_openblas(count);
  }

  Track& track_;
  ThreadPool pool_;
  Assignment assignment_;
  Operands operands_;
  HostRoutine routine_;
  std::optional<NotedCommand> finished_;
  bool is_loaded_ = false;
};

}  // namespace

std::unique_ptr<Backend> make_host_backend(Track& track) {
  return std::make_unique<HostBackend>(track);
}

}  // namespace cltare
