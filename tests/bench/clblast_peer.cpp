#include <clblast_c.h>

#include "core/engine/cl_context.h"
#include "tests/bench/peer.h"

namespace cltare::bench {
namespace {

class Clblast final : public Peer {
 public:
  Clblast(const Plan& job, const Operands& operands)
      : job_(job),
        result_(operands.c),
        caller_(job.shares[0].device, track_),
        context_(caller_, caller_.device().compute_units),
        queue_(context_.make_queue(0)),
        a_(upload(operands.a)),
        b_(upload(operands.b)),
        c_(upload(operands.c)) {}

  void multiply(int count) override {
    cl_command_queue queue = queue_.get();
    const auto call = [&](auto gemm) {
      const auto [m, n, k] = job_.shape;
      return gemm(CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo, m, n, k, 1, a_.get(), 0, k,
                  b_.get(), 0, n, 0, c_.get(), 0, n, &queue, nullptr);
    };
    for (; count > 0; --count)
      caller_.check("CLBlast", job_.precision == Precision::f64 ? call(CLBlastDgemm) : call(CLBlastSgemm));
    caller_.check("clFinish", clFinish(queue));
  }

  void download() override {
    caller_.check("clEnqueueReadBuffer",
                  clEnqueueReadBuffer(queue_.get(), c_.get(), CL_TRUE, 0, result_.size(), result_.data(), 0,
                                      nullptr, nullptr));
  }

 private:
  [[nodiscard]] Owned<cl_mem> upload(std::span<const std::byte> bytes) const {
    return context_.make_buffer(CL_MEM_COPY_HOST_PTR, bytes.size(), const_cast<std::byte*>(bytes.data()));
  }

  Plan job_;
  std::span<std::byte> result_;
  Track track_;
  Caller caller_;
  Context context_;
  Owned<cl_command_queue> queue_;
  Owned<cl_mem> a_;
  Owned<cl_mem> b_;
  Owned<cl_mem> c_;
};

}  // namespace

std::unique_ptr<Peer> make_clblast(const Plan& job, const Operands& operands) {
  return job.shares[0].runs_kernels() ? std::make_unique<Clblast>(job, operands) : nullptr;
}

}  // namespace cltare::bench
