// OpenCL calls that are timed and checked. The engine uses the C functions for them: the C++ bindings
// add retains, releases and queries of their own, which would pass for the cost of the call.
#pragma once

#include <CL/cl.h>

#include <memory>
#include <type_traits>

#include "core/model/device.h"
#include "core/model/text.h"
#include "core/model/timestamp_check.h"
#include "core/record/track.h"

namespace cltare {

/// An OpenCL function and its name.
#define CLTARE_CL(function) #function, function

/// Records the release with its result. A destructor can't report a failure, so `Caller::release`
/// is used wherever one could still matter.
template <class Handle>
struct Release {
  Track* track = nullptr;
  const char* name = "";
  cl_int (*function)(Handle) = nullptr;

  Call operator()(Handle handle) const {
    return track->call(name, [&] { return function(handle); });
  }
};

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release<Handle>>;

/// Makes the calls for one device, on its track. Each throws Failure if the result is an error.
class Caller {
 public:
  Caller(DeviceInfo device, Track& track) : device_(std::move(device)), track_(track) {}

  [[nodiscard]] const DeviceInfo& device() const { return device_; }
  [[nodiscard]] Track& track() const { return track_; }

  void check(const char* name, cl_int result) const {
    if (result != CL_SUCCESS) fail(name, result);
  }

  /// Of a finished command. All zero if the driver refuses one.
  [[nodiscard]] Timestamps read_timestamps(cl_event event) const;
  /// Throws Failure (untrusted_timer) for timestamps that the host's clock contradicts.
  void judge_timer(const TimerTally& tally) const;

  /// Returns the result code instead of checking it.
  template <class Function, class... Arguments>
  cl_int attempt(const char* name, Function function, Arguments... arguments) const {
    return track_.call(name, [&] { return function(arguments...); }).result;
  }

  template <class Function, class... Arguments>
  void call(const char* name, Function function, Arguments... arguments) const {
    check(name, attempt(name, function, arguments...));
  }

  /// For the functions that return a pointer, and take a place for the result code last.
  template <class Function, class... Arguments>
  auto fetch(const char* name, Function function, Arguments... arguments) const {
    decltype(function(arguments..., nullptr)) returned = nullptr;
    call(name, [&] {
      cl_int result = CL_SUCCESS;
      returned = function(arguments..., &result);
      return result;
    });
    return returned;
  }

  template <class Handle, class Function, class... Arguments>
  Owned<Handle> create(const char* release_name, cl_int (*release_function)(Handle), const char* name,
                       Function function, Arguments... arguments) const {
    return {fetch(name, function, arguments...), {&track_, release_name, release_function}};
  }

  template <class Object, class Handle>
  void release(std::unique_ptr<Object, Release<Handle>>& owned) const {
    if (owned) check(owned.get_deleter().name, owned.get_deleter()(owned.release()).result);
  }

  /// For the clGet...Info functions, with the arguments up to the parameter's name.
  template <class Function, class... Arguments>
  std::string query_text(const char* name, Function function, Arguments... arguments) const {
    std::size_t size = 0;
    call(name, function, arguments..., std::size_t{0}, nullptr, &size);
    std::string text(size, '\0');
    if (size > 0) call(name, function, arguments..., size, text.data(), nullptr);
    return std::string(trimmed(text));
  }

 private:
  [[noreturn]] void fail(const char* name, cl_int result) const;

  DeviceInfo device_;
  Track& track_;
};

}  // namespace cltare
