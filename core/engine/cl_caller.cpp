#include "core/engine/cl_caller.h"

#include <fmt/format.h>

#include "core/model/result_code.h"

namespace cltare {

void Caller::fail(const char* name, cl_int result) const {
  // Profiling is the only property that cltare asks for.
  if (result == CL_INVALID_QUEUE_PROPERTIES)
    throw Failure({ErrorCode::untrusted_timer, refused_profiling, device_.id});
  const bool lacks_memory = result == CL_MEM_OBJECT_ALLOCATION_FAILURE || result == CL_OUT_OF_HOST_MEMORY;
  throw Failure({ErrorCode::driver_error,
                 fmt::format("{} failed on {} with {}.{}", name, label(device_), describe_result(result),
                             lacks_memory ? " Use a smaller size, or close programs that hold memory." : ""),
                 device_.id, name});
}

Timestamps Caller::read_timestamps(cl_event event) const {
  Timestamps all;
  const auto read = [&](cl_profiling_info which, std::uint64_t& time) {
    return attempt(CLTARE_CL(clGetEventProfilingInfo), event, which, sizeof time, &time, nullptr) ==
           CL_SUCCESS;
  };
  const bool has_all = read(CL_PROFILING_COMMAND_QUEUED, all.queued) &&
                       read(CL_PROFILING_COMMAND_SUBMIT, all.submit) &&
                       read(CL_PROFILING_COMMAND_START, all.start) && read(CL_PROFILING_COMMAND_END, all.end);
  return has_all ? all : Timestamps{};
}

void Caller::judge_timer(const TimerTally& tally) const {
  if (const auto fault = tally.verdict()) throw Failure({ErrorCode::untrusted_timer, *fault, device_.id});
}

}  // namespace cltare
