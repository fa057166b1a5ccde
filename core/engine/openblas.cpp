#include "core/engine/openblas.h"

#include <cblas.h>
#include <dlfcn.h>
#include <fmt/format.h>

#include <cstdlib>

#include "core/io/free_memory.h"
#include "core/model/error.h"
#include "core/model/text.h"

namespace cltare {
namespace {

struct Library {
  decltype(&cblas_sgemm) sgemm;
  decltype(&cblas_dgemm) dgemm;
  decltype(&openblas_get_config) config;
  decltype(&openblas_get_corename) core_name;
  decltype(&openblas_get_num_threads) threads;
  decltype(&openblas_set_num_threads) set_threads;
};

[[noreturn]] void reject_library() {
  throw Failure({ErrorCode::driver_error,
                 fmt::format("The plain CPU needs OpenBLAS, which didn't load ({}). On Debian and Ubuntu, "
                             "install libopenblas0.",
                             dlerror()),
                 "host", "dlopen"});
}

template <class Function>
void find(void* handle, const char* name, Function& function) {
  function = reinterpret_cast<Function>(dlsym(handle, name));
  if (function == nullptr) reject_library();
}

/// Fedora gives the usual name to the build that uses one core, and another to the one with threads.
void* open_threaded_build() {
  void* usual = dlopen("libopenblas.so.0", RTLD_NOW | RTLD_LOCAL);
  decltype(&openblas_get_parallel) has_threads = nullptr;
  if (usual != nullptr) find(usual, "openblas_get_parallel", has_threads);
  if (usual != nullptr && has_threads() != 0) return usual;
  void* threaded = dlopen("libopenblasp.so.0", RTLD_NOW | RTLD_LOCAL);
  // Asking again leaves the error about the usual name.
  return threaded != nullptr ? threaded : dlopen("libopenblas.so.0", RTLD_NOW | RTLD_LOCAL);
}

const Library& library() {
  static const Library loaded = [] {
    void* handle = open_threaded_build();
    if (handle == nullptr) reject_library();
    Library found{};
    find(handle, "cblas_sgemm", found.sgemm);
    find(handle, "cblas_dgemm", found.dgemm);
    find(handle, "openblas_get_config", found.config);
    find(handle, "openblas_get_corename", found.core_name);
    find(handle, "openblas_get_num_threads", found.threads);
    find(handle, "openblas_set_num_threads", found.set_threads);
    return found;
  }();
  return loaded;
}

/// 0 where it is not known.
std::uint32_t processor_float_lanes() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f")) return 16;
  return __builtin_cpu_supports("avx") ? 8 : 4;
#else
  return 0;
#endif
}

template <class Real, class Gemm>
void multiply_with(Gemm gemm, const Shape& shape, const Operands& operands) {
  const auto m = static_cast<int>(shape.m);
  const auto n = static_cast<int>(shape.n);
  const auto k = static_cast<int>(shape.k);
  gemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, k, Real{1}, elements_of<Real>(operands.a).data(), k,
       elements_of<Real>(operands.b).data(), n, Real{0}, elements_of<Real>(operands.c).data(), n);
}

}  // namespace

void configure_openblas() {
  // By default its idle threads spin for a tenth of a second, on cores that another device is measured on.
  setenv("OPENBLAS_THREAD_TIMEOUT", "4", 0);
}

void load_openblas() {
  library();
}

DeviceInfo describe_host_device() {
  // "OpenBLAS 0.3.21 NO_LAPACKE DYNAMIC_ARCH ..."
  const auto config = split(library().config(), ' ');
  const std::uint64_t memory = free_memory_bytes();
  return {.id = "host",
          .name = "Host CPU",
          .type = DeviceType::host,
          .platform = "OpenBLAS",
          .platform_version = std::string(config.size() > 1 ? config[1] : ""),
          .driver_version = library().core_name(),
          .compute_units = static_cast<std::uint32_t>(library().threads()),
          .float_lanes = processor_float_lanes(),
          .memory_bytes = memory,
          .largest_buffer_bytes = memory,
          .has_f64 = true,
          .shares_host_memory = true,
          .can_limit_cores = true};
}

void limit_openblas(std::uint32_t threads) {
  library().set_threads(static_cast<int>(threads));
}

void openblas_multiply(const Shape& shape, Precision precision, const Operands& operands) {
  if (precision == Precision::f64) {
    multiply_with<double>(library().dgemm, shape, operands);
  } else {
    multiply_with<float>(library().sgemm, shape, operands);
  }
}

}  // namespace cltare
