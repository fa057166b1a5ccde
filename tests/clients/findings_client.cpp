// A scene for each finding: with the fault for the argument 1, and without it for 0.
#include <array>
#include <thread>

#include "tests/clients/device.h"

namespace client {
namespace {

/// Copying this takes far longer than a wait for a busy core.
constexpr std::size_t large = 120 << 20;

/// Prints how much longer its first launch takes by its own clock than by the event.
void first_launch(int /*has_fault*/) {
  const Device device(CL_QUEUE_PROFILING_ENABLE);
  cl_kernel kernel = device.kernel("multiply", 1024);
  const std::array<std::size_t, 2> sides{1024, 1024};
  cl_event event = nullptr;
  const long long by_clock = nanoseconds_of([&] {
    check(
        clEnqueueNDRangeKernel(device.queue, kernel, 2, nullptr, sides.data(), nullptr, 0, nullptr, &event));
    device.finish();
  });
  cl_ulong start = 0;
  cl_ulong end = 0;
  check(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, nullptr));
  check(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, nullptr));
  std::printf("%lld\n", by_clock - static_cast<long long>(end - start));
}

void repeated_build(int has_fault) {
  const Device device;
  for (int turn = 0; turn < 2; ++turn)
    clReleaseProgram(device.build(has_fault != 0 ? "" : "-D TURN=" + std::to_string(turn)));
}

void changing_source(int has_fault) {
  const Device device;
  for (int turn = 0; turn < 3; ++turn)
    clReleaseProgram(device.build((has_fault != 0 ? "-D SCALE=0." : "-D USE_") + std::to_string(turn)));
}

/// It waits for a pipe, or else for the next of 60 frames a second.
void pauses(int is_paced) {
  const Device device;
  cl_kernel kernel = device.kernel("spin", 1000);
  device.launch(kernel);
  device.finish();
  // NOLINTNEXTLINE(bugprone-command-processor): the command is fixed.
  FILE* input = is_paced != 0 ? nullptr : popen("for i in $(seq 40); do sleep 0.02; echo; done", "r");
  auto next = std::chrono::steady_clock::now();
  for (int frame = 0; frame < 40; ++frame) {
    input != nullptr ? void(std::fgetc(input))
                     : std::this_thread::sleep_until(next += std::chrono::microseconds(16'667));
    device.launch(kernel);
    device.finish();
  }
  if (input != nullptr) pclose(input);
}

void repeated_allocation(int has_fault) {
  const Device device;
  std::vector<cl_mem> kept;
  for (int turn = 0; turn < 60; ++turn) {
    cl_mem buffer = device.buffer(large / 3);
    if (has_fault != 0)
      check(clEnqueueFillBuffer(device.queue, buffer, &turn, sizeof turn, 0, large / 3, 0, nullptr, nullptr));
    device.finish();
    // As the C++ bindings do when they copy.
    clRetainMemObject(buffer);
    clReleaseMemObject(buffer);
    if (has_fault != 0) clReleaseMemObject(buffer);
    if (has_fault == 0) kept.push_back(buffer);
  }
  for (cl_mem buffer : kept) clReleaseMemObject(buffer);
}

/// With 2 the kernel's buffer is the host's own array, and with 3 it is mapped.
void sync_every_launch(int has_fault) {
  Device device;
  std::array<float, 64> own{};
  if (has_fault == 2)
    device.memory = clCreateBuffer(device.context, CL_MEM_USE_HOST_PTR, sizeof own, own.data(), nullptr);
  if (has_fault == 3)
    clEnqueueMapBuffer(device.queue, device.memory, CL_TRUE, CL_MAP_READ, 0, sizeof own, 0, nullptr, nullptr,
                       nullptr);
  cl_kernel kernel = device.kernel("nothing");
  for (int turn = 0; turn < 500; ++turn) {
    device.launch(kernel);
    if (has_fault != 0) device.finish();
  }
  device.finish();
}

void launch_bound(int has_fault) {
  const Device device;
  cl_kernel kernel = has_fault != 0 ? device.kernel("nothing") : device.slow_kernel();
  for (int turn = 0; turn < (has_fault != 0 ? 3000 : 10); ++turn) {
    device.launch(kernel);
    device.finish();
  }
}

void late_flush(int has_fault) {
  const Device device;
  device.launch(device.slow_kernel());
  if (has_fault == 0) clFlush(device.queue);
  std::this_thread::sleep_for(std::chrono::milliseconds(100));
  device.finish();
}

void serialised_devices(int has_fault) {
  // PoCL's first device runs a kernel inside its enqueue call, so it goes last.
  const std::array devices{Device(0, all_devices().at(1)), Device(0, all_devices().at(0))};
  const std::array kernels{devices[0].slow_kernel(), devices[1].slow_kernel()};
  for (int turn = 0; turn < 10; ++turn) {
    devices[0].launch(kernels[0]);
    check(has_fault != 0 ? clFinish(devices[0].queue) : clFlush(devices[0].queue));
    devices[1].launch(kernels[1]);
    for (const Device& device : devices) device.finish();
  }
}

void leak(int has_fault) {
  const Device device;
  cl_kernel kernel = device.kernel("nothing");
  // Never released, but made once.
  for (int count = 0; count < 40; ++count) std::ignore = device.buffer(64);
  for (int turn = 0; turn < 100; ++turn) {
    cl_event event = nullptr;
    device.launch(kernel, &event);
    if (has_fault == 0) clReleaseEvent(event);
  }
  device.finish();
}

void failed_call(int has_fault) {
  cl_uint count = 0;
  all_devices();
  clGetDeviceIDs(nullptr, CL_DEVICE_TYPE_ACCELERATOR, 0, nullptr, &count);
  const Device device;
  const std::size_t global = 10;
  const std::size_t local = has_fault != 0 ? 3 : 5;
  clEnqueueNDRangeKernel(device.queue, device.kernel("nothing"), 1, nullptr, &global, &local, 0, nullptr,
                         nullptr);
  device.finish();
}

void transfer_bound(int has_fault) {
  const Device device;
  cl_kernel kernel = has_fault != 0 ? device.kernel("nothing") : device.slow_kernel();
  std::vector<char> host(has_fault != 0 ? large : 1 << 20);
  cl_mem memory = has_fault != 0 ? device.buffer(large) : device.memory;
  for (int turn = 0; turn < (has_fault != 0 ? 5 : 20); ++turn) {
    device.launch(kernel);
    check(
        clEnqueueReadBuffer(device.queue, memory, CL_TRUE, 0, host.size(), host.data(), 0, nullptr, nullptr));
  }
}

void pageable_transfer(int has_fault) {
  const Device device;
  cl_mem memory = device.buffer(large);
  std::vector<char> pageable(large);
  void* pinned = clEnqueueMapBuffer(device.queue, device.buffer(large, CL_MEM_ALLOC_HOST_PTR), CL_TRUE,
                                    CL_MAP_WRITE, 0, large, 0, nullptr, nullptr, nullptr);
  for (int turn = 0; turn < 5; ++turn) {
    check(clEnqueueWriteBuffer(device.queue, memory, CL_TRUE, 0, large,
                               has_fault != 0 ? pageable.data() : pinned, 0, nullptr, nullptr));
  }
}

}  // namespace
}  // namespace client

int main(int argc, char** argv) {
  using namespace client;
  return play(std::span(argv, argc), {{"first-launch", first_launch},
                                      {"repeated-build", repeated_build},
                                      {"changing-source", changing_source},
                                      {"pauses", pauses},
                                      {"repeated-allocation", repeated_allocation},
                                      {"sync-every-launch", sync_every_launch},
                                      {"launch-bound", launch_bound},
                                      {"late-flush", late_flush},
                                      {"serialised-devices", serialised_devices},
                                      {"leak", leak},
                                      {"failed-call", failed_call},
                                      {"transfer-bound", transfer_bound},
                                      {"pageable-transfer", pageable_transfer}});
}
