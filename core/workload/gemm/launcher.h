#pragma once

#include "core/workload/gemm/designs.h"

namespace cltare {

/// Builds the best design that the device and its compiler allow, and returns what enqueues its kernels. On a
/// GPU that may drive a display that is short launches, with a wait after each but the last.
std::function<void()> prepare_multiply(OpenclDevice& device, const Plan& plan, const GemmBatch& batch);

}  // namespace cltare
