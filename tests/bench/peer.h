#pragma once

#include <memory>

#include "core/workload/devices.h"

namespace cltare::bench {

/// Another library's multiply, on data that stays on its device. All throw Failure.
class Peer {
 public:
  virtual ~Peer() = default;

  /// Back to back, with one wait at the end.
  virtual void multiply(int count) = 0;
  /// Leaves the result in the operands' C.
  virtual void download() {}
};

// Each is null where it can't run beside the job's device.

std::unique_ptr<Peer> make_clblast(const Plan& job, const Operands& operands);
std::unique_ptr<Peer> make_cublas(const Plan& job, const Operands& operands);

}  // namespace cltare::bench
