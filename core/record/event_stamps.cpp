#include "core/record/event_stamps.h"

namespace cltare {

Stamps read_stamps(Track& track, cl_event event) {
  Stamps stamps;
  const auto read = [&](cl_profiling_info which, std::uint64_t& stamp) {
    const auto query = [&] { return clGetEventProfilingInfo(event, which, sizeof stamp, &stamp, nullptr); };
    return track.call("clGetEventProfilingInfo", query).result == CL_SUCCESS;
  };
  const bool has_all =
      read(CL_PROFILING_COMMAND_QUEUED, stamps.queued) && read(CL_PROFILING_COMMAND_SUBMIT, stamps.submit) &&
      read(CL_PROFILING_COMMAND_START, stamps.start) && read(CL_PROFILING_COMMAND_END, stamps.end);
  return has_all ? stamps : Stamps{};
}

}  // namespace cltare
