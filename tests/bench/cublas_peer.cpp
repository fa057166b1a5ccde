// Loaded at run time, so that building needs no CUDA toolkit.
#include <dlfcn.h>

#include <cstdlib>

#include "core/model/error.h"
#include "tests/bench/peer.h"

namespace cltare::bench {
namespace {

bool load(const std::string& library) {
  for (const char* version : {"", ".13", ".12", ".11"}) {
    if (dlopen((library + ".so" + version).c_str(), RTLD_NOW | RTLD_GLOBAL) != nullptr) return true;
  }
  return false;
}

/// The arguments must have exactly the function's types.
template <class... Arguments>
void call(const std::string& name, Arguments... arguments) {
  const auto function = reinterpret_cast<int (*)(Arguments...)>(dlsym(RTLD_DEFAULT, name.c_str()));
  const int result = function != nullptr ? function(arguments...) : -1;
  if (result != 0)
    throw Failure(ErrorCode::driver_error, name + " failed with " + std::to_string(result) + ".");
}

class Cublas final : public Peer {
 public:
  Cublas(const Plan& job, const Operands& operands) : job_(job), result_(operands.c) {
    setenv("NVIDIA_TF32_OVERRIDE", "0", 1);  // It is off unless asked for, and this rules it out.
    call("cudaSetDevice", static_cast<int>(job.shares[0].device.twin));
    call("cublasCreate_v2", &handle_);
    a_ = upload(operands.a);
    b_ = upload(operands.b);
    c_ = upload(operands.c);
  }

  void multiply(int count) override {
    for (; count > 0; --count) {
      if (job_.precision == Precision::f64) {
        enqueue<double>("cublasDgemm_v2");
      } else {
        enqueue<float>("cublasSgemm_v2");
      }
    }
    call("cudaDeviceSynchronize");
  }

  void download() override {
    call("cudaMemcpy", result_.data(), c_.get(), result_.size(), inferred_direction);
  }

 private:
  static constexpr int inferred_direction = 4;
  struct Free {
    void operator()(void* memory) const {
      reinterpret_cast<int (*)(void*)>(dlsym(RTLD_DEFAULT, "cudaFree"))(memory);
    }
  };
  using Memory = std::unique_ptr<void, Free>;

  static Memory upload(std::span<const std::byte> bytes) {
    void* memory = nullptr;
    call("cudaMalloc", &memory, bytes.size());
    call("cudaMemcpy", memory, bytes.data(), bytes.size(), inferred_direction);
    return Memory(memory);
  }

  /// cuBLAS is column-major, so this asks for Cᵀ = Bᵀ·Aᵀ.
  template <class Real>
  void enqueue(const char* name) {
    constexpr int plain = 0;
    const Real one = 1;
    const Real zero = 0;
    const auto m = static_cast<int>(job_.shape.m);
    const auto n = static_cast<int>(job_.shape.n);
    const auto k = static_cast<int>(job_.shape.k);
    call(name, handle_, plain, plain, n, m, k, &one, b_.get(), n, a_.get(), k, &zero, c_.get(), n);
  }

  Plan job_;
  std::span<std::byte> result_;
  void* handle_ = nullptr;
  Memory a_;
  Memory b_;
  Memory c_;
};

}  // namespace

std::unique_ptr<Peer> make_cublas(const Plan& job, const Operands& operands) {
  const bool is_there =
      job.shares[0].device.platform.starts_with("NVIDIA") && load("libcudart") && load("libcublas");
  return is_there ? std::make_unique<Cublas>(job, operands) : nullptr;
}

}  // namespace cltare::bench
