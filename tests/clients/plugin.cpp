// Built twice, as two libraries that are alike but for the line of their launch.
#include <CL/cl.h>

extern "C" bool launch_in_plugin(cl_command_queue queue, cl_kernel kernel) {
#ifdef IS_FIRST
  const cl_int from_first = clEnqueueTask(queue, kernel, 0, nullptr, nullptr);
  return from_first == CL_SUCCESS;
#else
  const cl_int from_second = clEnqueueTask(queue, kernel, 0, nullptr, nullptr);
  return from_second == CL_SUCCESS;
#endif
}
