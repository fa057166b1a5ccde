#pragma once

#include "core/engine/cl_queue.h"
#include "core/engine/gemm_designs.h"
#include "core/engine/launch_pacer.h"

namespace cltare {

struct GemmBuffers {
  Buffer a;
  Buffer b;
  Buffer c;
};

/// Enqueues the kernels of one multiply.
class GemmLauncher {
 public:
  /// Builds the best design that the device and its compiler allow.
  GemmLauncher(const Caller& caller, Context& context, Kernel kernel, const Plan& plan, const Shape& shape);

  /// Where B is packed. It has no handle if the design doesn't pack.
  Buffer& scratch() { return panels_; }

  /// With a pacer, the kernel runs in short launches, with a wait after each but the last.
  void enqueue(CommandQueue& queue, const GemmBuffers& buffers, LaunchPacer* pacer) const;

 private:
  template <class... Arguments>
  void set_arguments(const BuiltKernel& kernel, const Arguments&... arguments) const;
  void launch(CommandQueue& queue, const GemmBuffers& buffers, const Block& block) const;

  const Caller& caller_;
  Shape shape_;
  GemmDesign design_;
  std::optional<Grid> users_grid_;  ///< For a kernel file, which has no design.
  const BuiltKernel* multiply_ = nullptr;
  const BuiltKernel* pack_ = nullptr;
  Buffer panels_;
};

}  // namespace cltare
