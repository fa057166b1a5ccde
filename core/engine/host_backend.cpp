// The host device: OpenBLAS, straight on the host's matrices.
#include <utility>

#include "core/engine/backend.h"
#include "core/engine/openblas.h"

namespace cltare {
namespace {

class HostBackend final : public Backend {
 public:
  explicit HostBackend(Track& track) : track_(track) {}

  void open(const Assignment& assignment) override {
    assignment_ = assignment;
    if (!std::exchange(is_loaded_, true)) {
      track_.call("load OpenBLAS", [] {
        load_openblas();
        return 0;
      });
    }
    limit_openblas(assignment.units);
  }

  /// The routine is recorded as a call, and as a command without stamps that the call enqueued and waited
  /// for.
  void multiply(Profiling profiling) override {
    const Precision precision = assignment_.plan->precision;
    const char* name = precision == Precision::f64 ? "cblas_dgemm" : "cblas_sgemm";
    const auto routine = [&] {
      openblas_multiply(assignment_.shape, precision, assignment_.operands);
      return 0;
    };
    const Call call = track_.call(name, routine, QueueUse::enqueues);
    if (profiling == Profiling::off) return;
    finished_ = {{.id = call.command, .queue = call.queue, .kind = CommandKind::kernel}, name};
  }

  void collect() override {
    if (finished_) track_.add(*finished_);
    finished_.reset();
  }

 private:
  Track& track_;
  Assignment assignment_;
  std::optional<NotedCommand> finished_;
  bool is_loaded_ = false;
};

}  // namespace

std::unique_ptr<Backend> make_host_backend(Track& track) {
  return std::make_unique<HostBackend>(track);
}

}  // namespace cltare
