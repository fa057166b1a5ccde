#include "core/engine/cl_caller.h"

#include <fmt/core.h>

#include "core/model/result_code.h"

namespace cltare {

void Caller::fail(const char* name, cl_int result) const {
  const bool lacks_memory = result == CL_MEM_OBJECT_ALLOCATION_FAILURE || result == CL_OUT_OF_HOST_MEMORY;
  throw Failure({ErrorCode::driver_error,
                 fmt::format("{} failed on {} with {}.{}", name, label(device_), describe_result(result),
                             lacks_memory ? " Use a smaller size, or close programs that hold memory." : ""),
                 device_.id, name});
}

void Caller::check_stamps(StampCheck& check, const Witnessed& command) const {
  if (const auto fault = check.fault(command))
    throw Failure({ErrorCode::untrusted_timer, *fault, device_.id});
}

}  // namespace cltare
