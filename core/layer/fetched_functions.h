// Extension functions, which a program fetches from the driver by name and then calls past every layer. For
// those that it knows, the layer hands out a wrapper instead.
#pragma once

#include <utility>

#include "core/layer/hook.h"

namespace cltare::layer {

/// Each gives the wrapper for a driver's function, or null if it has none left.
inline std::array<void* (*)(void*), static_cast<std::size_t>(ApiFunction::unlisted)> wrapper_makers{};

/// The signature is written out, since OpenCL's headers lack some of these and have changed others.
#define CLTARE_FETCHED(name, ...) Fetched<ApiFunction::name, __VA_ARGS__>

template <ApiFunction Function, class Signature>
struct Fetched;

template <ApiFunction Function, class Result, class... Arguments>
struct Fetched<Function, Result(Arguments...)> {
  static constexpr ApiFunction function = Function;

  /// `Tracer` is called with the driver's function and the arguments.
  template <class Tracer>
  static void install(Tracer /*tracer*/) {
    wrapper_makers[static_cast<std::size_t>(Function)] = [](void* real) {
      return wrap<Tracer>(real, std::make_index_sequence<most_drivers>());
    };
  }

 private:
  /// A function pointer carries nothing else, so each driver needs a wrapper of its own.
  static constexpr std::size_t most_drivers = 6;
  static inline std::array<std::atomic<void*>, most_drivers> reals{};

  template <class Tracer>
  [[gnu::noinline]] static Result trace(void* real, Arguments... arguments) {
    return Tracer{}(reinterpret_cast<Result (*)(Arguments...)>(real), arguments...);
  }

  template <class Tracer, std::size_t Driver>
  static Result wrapper(Arguments... arguments) {
    return trace<Tracer>(reals[Driver], arguments...);
  }

  template <class Tracer, std::size_t... Drivers>
  static void* wrap(void* real, std::index_sequence<Drivers...> /*drivers*/) {
    const std::array wrappers{reinterpret_cast<void*>(&wrapper<Tracer, Drivers>)...};
    for (std::size_t driver = 0; driver < most_drivers; ++driver) {
      void* known = nullptr;
      if (reals[driver].compare_exchange_strong(known, real) || known == real) return wrappers[driver];
    }
    return nullptr;
  }
};

}  // namespace cltare::layer
