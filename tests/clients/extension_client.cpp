// Scenes that use extensions and the corners of other vendors' drivers.
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#include <array>
#include <thread>

#include "tests/clients/device.h"

namespace client {
namespace {

void* fetch(const Device& device, const char* name) {
  cl_platform_id platform = nullptr;
  check(clGetDeviceInfo(device.id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, nullptr));
  void* function = clGetExtensionFunctionAddressForPlatform(platform, name);
  if (function == nullptr) check(CL_INVALID_OPERATION);
  return function;
}

/// Calls the extension's function of that name. The arguments must have its exact types.
template <class Result = cl_int, class... Arguments>
Result call(const Device& device, const char* name, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(fetch(device, name))(arguments...);
}

/// Ten times: up from pageable memory, a kernel, a copy on the device, and down to pinned memory.
void unified_memory(int /*unused*/) {
  constexpr std::size_t bytes = 4 << 20;
  const Device device;
  const auto allocate = [&] {
    return call<void*>(device, "clDeviceMemAllocINTEL", device.context, device.id, nullptr, bytes, 0U,
                       nullptr);
  };
  const std::array memory{allocate(), allocate()};
  auto* pinned = call<float*>(device, "clHostMemAllocINTEL", device.context, nullptr, bytes, 0U, nullptr);
  const std::vector<char> pageable(bytes);
  cl_kernel kernel = device.kernel("spin", 1);
  check(call(device, "clSetKernelArgMemPointerINTEL", kernel, 0U, memory[0]));
  const auto copy = [&](void* to, const void* from) {
    check(call(device, "clEnqueueMemcpyINTEL", device.queue, cl_bool{CL_TRUE}, to, from, bytes, 0U, nullptr,
               nullptr));
  };
  for (int turn = 0; turn < 10; ++turn) {
    copy(memory[0], pageable.data());
    device.launch(kernel);
    copy(memory[1], memory[0]);
    copy(pinned, memory[1]);
  }
  std::printf("%g\n", pinned[0]);
}

/// Prints how long the last five of six runs took.
void command_buffer(int /*unused*/) {
  const Device device;
  auto* buffer = call<void*>(device, "clCreateCommandBufferKHR", 1U, &device.queue, nullptr, nullptr);
  const std::size_t one = 1;
  for (cl_kernel kernel : {device.slow_kernel(), device.kernel("nothing")}) {
    check(call(device, "clCommandNDRangeKernelKHR", buffer, nullptr, nullptr, kernel, 1U, nullptr, &one, &one,
               0U, nullptr, nullptr, nullptr));
  }
  check(call(device, "clFinalizeCommandBufferKHR", buffer));
  long long time = 0;
  for (int turn = 0; turn < 6; ++turn) {
    const long long took = nanoseconds_of([&] {
      check(call(device, "clEnqueueCommandBufferKHR", 0U, nullptr, buffer, 0U, nullptr, nullptr));
      device.finish();
    });
    if (turn > 0) time += took;
  }
  std::printf("%lld\n", time);
}

/// Replaces its queue, most likely at the same address, by one from a known extension or from an unknown one.
/// Prints the answer to a question about timestamps.
void fetched_queue(int is_unknown) {
  Device device;
  check(clReleaseCommandQueue(device.queue));
  device.queue = is_unknown != 0
                     ? call<cl_command_queue>(device, "clCreateCommandQueueACME", device.context, device.id,
                                              cl_command_queue_properties{CL_QUEUE_PROFILING_ENABLE}, nullptr)
                     : call<cl_command_queue>(device, "clCreateCommandQueueWithPropertiesKHR", device.context,
                                              device.id, nullptr, nullptr);
  cl_event event = nullptr;
  device.launch(device.slow_kernel(), &event);
  device.finish();
  cl_ulong stamp = 0;
  std::printf("%d\n",
              clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof stamp, &stamp, nullptr));
}

/// Each turn has a long kernel that no layer sees, and a short one that it does.
void unknown_function(int only_fetches) {
  const Device device;
  if (only_fetches != 0) {
    fetch(device, "clEnqueueTaskACME");
    return;
  }
  for (int turn = 0; turn < 12; ++turn) {
    check(call(device, "clEnqueueTaskACME", device.queue, device.kernel("spin", 3'000'000), 0U, nullptr,
               nullptr));
    device.launch(device.kernel("nothing"));
    device.finish();
  }
}

void queue_property(int /*unused*/) {
  const Device device;
  for (const cl_bool enables : {CL_TRUE, CL_FALSE, CL_FALSE}) {
    cl_command_queue_properties before = 99;
    // OpenCL 1.1 dropped it, but loaders still export it.
    check(clSetCommandQueueProperty(device.queue, CL_QUEUE_PROFILING_ENABLE, enables, &before));
    cl_event event = nullptr;
    device.launch(device.kernel("nothing"), &event);
    device.finish();
    cl_ulong stamp = 0;
    std::printf("%lu %d\n", before,
                clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof stamp, &stamp, nullptr));
  }
}

/// Each kind of command, over and over for about a second.
void mixed_commands(int /*unused*/) {
  const Device device;
  cl_kernel kernel = device.kernel("spin", 1'000'000);
  std::vector<char> host(1 << 16);
  for (int turn = 0; turn < 100; ++turn) {
    check(clEnqueueWriteBuffer(device.queue, device.memory, CL_FALSE, 0, host.size(), host.data(), 0, nullptr,
                               nullptr));
    check(clEnqueueMigrateMemObjects(device.queue, 1, &device.memory, 0, 0, nullptr, nullptr));
    device.launch(kernel);
    check(clEnqueueReadBuffer(device.queue, device.memory, CL_TRUE, 0, host.size(), host.data(), 0, nullptr,
                              nullptr));
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

/// The first launch is also the first use of a buffer with that many MiB of the host's data.
void late_upload(int mebibytes) {
  const Device device;
  std::vector<char> host(static_cast<std::size_t>(mebibytes) << 20);
  cl_mem data = clCreateBuffer(device.context, CL_MEM_USE_HOST_PTR, host.size(), host.data(), nullptr);
  cl_kernel kernel = device.kernel("nothing");
  check(clSetKernelArg(kernel, 0, sizeof(cl_mem), &data));
  for (int turn = 0; turn < 3; ++turn) {
    device.launch(kernel);
    device.finish();
  }
}

void binaries(int /*unused*/) {
  const Device device;
  std::size_t size = 0;
  std::printf("%lld\n", nanoseconds_of([&] {
                check(clGetProgramInfo(device.program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr));
              }));
}

}  // namespace
}  // namespace client

int main(int argc, char** argv) {
  using namespace client;
  return play(std::span(argv, argc), {{"unified-memory", unified_memory},
                                      {"command-buffer", command_buffer},
                                      {"fetched-queue", fetched_queue},
                                      {"unknown-function", unknown_function},
                                      {"queue-property", queue_property},
                                      {"mixed-commands", mixed_commands},
                                      {"late-upload", late_upload},
                                      {"binaries", binaries}});
}
