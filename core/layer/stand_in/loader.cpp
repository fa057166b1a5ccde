// Stands in for a loader that ignores layers, as CUDA's does. It passes every call through the layer to that
// same loader, since another one would list other platforms, or the same in another order.
#include <CL/cl_egl.h>
#include <CL/cl_icd.h>
#include <CL/cl_layer.h>
#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <tuple>

#include "core/io/pool.h"

namespace {

template <class Function>
struct Signature;
template <class Returned, class... Parameters>
struct Signature<Returned (*)(Parameters...)> {
  using Result = Returned;
  template <std::size_t Index>
  using Parameter = std::tuple_element_t<Index, std::tuple<Parameters...>>;
};

void* open_loader() {
  const char* path = std::getenv(cltare::pool::loader_variable);
  void* loader = path != nullptr ? dlopen(path, RTLD_LAZY | RTLD_LOCAL) : nullptr;
  if (loader == nullptr) {
    std::fprintf(stderr, "cltare: can't pass OpenCL calls on to the program's loader: %s\n",
                 path != nullptr ? dlerror() : "the program has cleared CLTARE_TRACE_LOADER");
    std::_Exit(125);
  }
  return loader;
}

const cl_icd_dispatch* load() {
  void* loader = open_loader();
  static cl_icd_dispatch real{};
#define CLTARE_FIND(name, ...) real.name = reinterpret_cast<decltype(real.name)>(dlsym(loader, #name));
  CLTARE_API_FUNCTIONS(CLTARE_FIND)
  cl_uint entries = 0;
  const cl_icd_dispatch* layered = &real;
  clInitLayer(sizeof real / sizeof(void*), &real, &entries, &layered);
  return layered;
}

const cl_icd_dispatch& table() {
  static const cl_icd_dispatch* const loaded = load();
  return *loaded;
}

/// A function that the program's loader lacks is not supported.
template <class Result, class... Parameters>
Result pass_on(Result (*cl_icd_dispatch::*slot)(Parameters...), const std::tuple<Parameters...>& arguments) {
  const auto function = table().*slot;
  if (function != nullptr) return std::apply(function, arguments);
  if constexpr (std::is_same_v<Result, cl_int>) {
    return CL_INVALID_OPERATION;
  } else {
    using Last = std::tuple_element_t<sizeof...(Parameters), std::tuple<void, Parameters...>>;
    if constexpr (std::is_same_v<Last, cl_int*>) {
      if (cl_int* code = std::get<sizeof...(Parameters) - 1>(arguments)) *code = CL_INVALID_OPERATION;
    }
    return Result();
  }
}

}  // namespace

/// OpenCL 3.1 adds this one. It does no work, and older headers have no place for it in their table.
extern "C" __attribute__((visibility("default"))) cl_int
clGetKernelSuggestedLocalWorkSize(cl_command_queue queue, cl_kernel kernel, cl_uint sides,
                                  const size_t* offset, const size_t* global, size_t* local) {
  static const auto real = reinterpret_cast<decltype(&clGetKernelSuggestedLocalWorkSize)>(
      dlsym(open_loader(), "clGetKernelSuggestedLocalWorkSize"));
  return real != nullptr ? real(queue, kernel, sides, offset, global, local) : CL_INVALID_OPERATION;
}

// clang-format off
#define CLTARE_EACH_0(M, f)
#define CLTARE_EACH_1(M, f) M(f, 0)
#define CLTARE_EACH_2(M, f) CLTARE_EACH_1(M, f), M(f, 1)
#define CLTARE_EACH_3(M, f) CLTARE_EACH_2(M, f), M(f, 2)
#define CLTARE_EACH_4(M, f) CLTARE_EACH_3(M, f), M(f, 3)
#define CLTARE_EACH_5(M, f) CLTARE_EACH_4(M, f), M(f, 4)
#define CLTARE_EACH_6(M, f) CLTARE_EACH_5(M, f), M(f, 5)
#define CLTARE_EACH_7(M, f) CLTARE_EACH_6(M, f), M(f, 6)
#define CLTARE_EACH_8(M, f) CLTARE_EACH_7(M, f), M(f, 7)
#define CLTARE_EACH_9(M, f) CLTARE_EACH_8(M, f), M(f, 8)
#define CLTARE_EACH_10(M, f) CLTARE_EACH_9(M, f), M(f, 9)
#define CLTARE_EACH_11(M, f) CLTARE_EACH_10(M, f), M(f, 10)
#define CLTARE_EACH_12(M, f) CLTARE_EACH_11(M, f), M(f, 11)
#define CLTARE_EACH_13(M, f) CLTARE_EACH_12(M, f), M(f, 12)
#define CLTARE_EACH_14(M, f) CLTARE_EACH_13(M, f), M(f, 13)
// clang-format on
#define CLTARE_PARAMETER(name, index) \
  Signature<decltype(cl_icd_dispatch::name)>::Parameter<index> argument##index
#define CLTARE_ARGUMENT(name, index) argument##index
#define CLTARE_DEFINE(name, count, ...)                                                                    \
  extern "C" __attribute__((visibility("default"))) auto name(CLTARE_EACH_##count(CLTARE_PARAMETER, name)) \
      -> Signature<decltype(cl_icd_dispatch::name)>::Result {                                              \
    return pass_on(&cl_icd_dispatch::name, std::tuple{CLTARE_EACH_##count(CLTARE_ARGUMENT, name)});        \
  }

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the macro can only number them.
CLTARE_API_FUNCTIONS(CLTARE_DEFINE)
