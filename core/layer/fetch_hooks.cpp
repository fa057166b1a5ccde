// The two functions through which a program fetches others.
#include "core/layer/fetched_functions.h"

#include "core/layer/altered_queues.h"
#include "core/layer/queries.h"

namespace cltare::layer {
namespace {

ApiFunction function_named(std::string_view name) {
#define CLTARE_NAME(name, ...) std::string_view(#name),
  static constexpr std::array names{CLTARE_ALL_FUNCTIONS(CLTARE_NAME)};
  return static_cast<ApiFunction>(std::ranges::find(names, name) - names.begin());
}

/// Going by OpenCL's names. The clCommand... functions only fill a command buffer, whose launch is traced.
bool may_do_work(std::string_view name) {
  constexpr std::array idle{"clGet",     "clSet",    "clRetain", "clRelease",
                            "clCommand", "clUpdate", "clIcd",    "clCreateSemaphore"};
  return std::ranges::none_of(idle, [&](const char* verb) { return name.starts_with(verb); });
}

/// The extension changed while it was provisional. Those of its functions that the layer wraps were the same
/// from 0.9.0 to 1.0, and nothing is known about other versions.
bool has_known_command_buffers(cl_platform_id platform) {
  bool is_offered = false;
  for (cl_device_id device : devices_of(platform)) {
    for (const cl_name_version& extension :
         query_list<cl_name_version>(below.clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS_WITH_VERSION)) {
      if (std::string_view(extension.name) != "cl_khr_command_buffer") continue;
      if (extension.version < CL_MAKE_VERSION(0, 9, 0) || extension.version >= CL_MAKE_VERSION(1, 1, 0))
        return false;
      is_offered = true;
    }
  }
  return is_offered;
}

/// `real` itself unless its signature is certain. `platform` may be null.
void* wrapper_for(const TimedCall& call, cl_platform_id platform, std::string_view name, void* real) {
  const ApiFunction function = function_named(name);
  if (function != ApiFunction::unlisted) {
    const auto make_wrapper = wrapper_makers[static_cast<std::size_t>(function)];
    if (make_wrapper == nullptr) return real;  // The loader dispatches it, through this layer.
    const bool is_versioned =
        name.find("CommandBuffer") != std::string_view::npos || name.starts_with("clCommand");
    const bool is_certain = !is_versioned || (platform != nullptr && has_known_command_buffers(platform));
    if (void* wrapper = is_certain ? make_wrapper(real) : nullptr) return wrapper;
  }
  if (may_do_work(name)) call.write(pool::Type::untraced, name);
  if (name.starts_with("clCreate") && name.find("Queue") != std::string_view::npos) expect_unknown_queues();
  return real;
}

void* hand_out(const TimedCall& call, cl_platform_id platform, const char* name, void* real) {
  call.write();
  if (real != nullptr && name != nullptr)
    call.follow_with_questions([&] { real = wrapper_for(call, platform, name, real); });
  return real;
}

}  // namespace

void hook_fetching() {
  CLTARE_SLOT(clGetExtensionFunctionAddress)::install([](auto real, const char* name) {
    TimedCall call(ApiFunction::clGetExtensionFunctionAddress);
    return hand_out(call, nullptr, name, call.run(real, name));
  });
  CLTARE_SLOT(clGetExtensionFunctionAddressForPlatform)::install(
      [](auto real, cl_platform_id platform, const char* name) {
        TimedCall call(ApiFunction::clGetExtensionFunctionAddressForPlatform);
        return hand_out(call, platform, name, call.run(real, platform, name));
      });
}

}  // namespace cltare::layer
