// Optimised and with debug information. The tests look for some of its lines by their text.
#define CL_HPP_TARGET_OPENCL_VERSION 300
#define CL_HPP_ENABLE_EXCEPTIONS
#include <dlfcn.h>

#include <CL/opencl.hpp>
#include <ctime>
#include <thread>

#include "tests/clients/device.h"

namespace client {
namespace {

using namespace std::chrono_literals;

void stages(int turns) {
  const Device device;
  cl_kernel blur = device.kernel("spin", 20'000);
  cl_kernel sharpen = device.kernel("nothing");
  std::vector<char> host(4096);
  for (int turn = 0; turn < turns; ++turn) {
    check(clEnqueueWriteBuffer(device.queue, device.memory, CL_FALSE, 0, 4096, host.data(), 0, nullptr,
                               nullptr));
    device.launch(blur);
    device.launch(sharpen);
    if (turn % 10 == 9)
      check(
          clEnqueueReadBuffer(device.queue, device.memory, CL_TRUE, 0, 4, host.data(), 0, nullptr, nullptr));
  }
  device.finish();
}

/// Only the source tells this from one loop with a check in every tenth turn.
void nested(int turns) {
  const Device device;
  cl_kernel inner = device.kernel("nothing");
  for (int frame = 0; frame < 12; ++frame) {
    for (int turn = 0; turn < turns; ++turn) {
      device.launch(inner);
    }
    device.finish();
  }
}

void pauses(int /*unused*/) {
  const Device device;
  cl_kernel kernel = device.kernel("nothing");
  device.launch(kernel);
  device.finish();
  const cl_int before_sleep = clFinish(device.queue);
  std::this_thread::sleep_for(300ms);
  const cl_int before_work = clFinish(device.queue);
  for (const std::clock_t begin = std::clock(); std::clock() - begin < CLOCKS_PER_SEC / 5;) continue;
  check(clFinish(device.queue) + before_sleep + before_work);
}

void bindings(int turns) {
  const Device device;
  const cl::CommandQueue queue(device.queue, true);
  const cl::Kernel kernel(device.kernel("nothing"));
  int caught = 0;
  for (int turn = 0; turn < turns; ++turn) {
    queue.enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(8));
    try {
      queue.enqueueReadBuffer(cl::Buffer(), CL_TRUE, 0, sizeof caught, &caught);
    } catch (const cl::Error&) {
      ++caught;
    }
  }
  queue.finish();
  std::printf("caught %d\n", caught);
}

void plugins(int turns) {
  const Device device;
  cl_kernel kernel = device.kernel("nothing");
  for (int turn = 0; turn < turns; ++turn) {
    void* plugin = dlopen(turn % 3 == 0 ? "libfirst_plugin.so" : "libsecond_plugin.so", RTLD_NOW);
    if (plugin == nullptr) std::exit(97);
    reinterpret_cast<bool (*)(cl_command_queue, cl_kernel)>(dlsym(plugin, "launch_in_plugin"))(device.queue,
                                                                                               kernel);
    dlclose(plugin);
  }
  device.finish();
}

void variants(int /*unused*/) {
  const Device device;
  const cl::Context context(device.context, true);
  const cl::CommandQueue queue(device.queue, true);
  const auto build = [&](const char* options) {
    const cl::Program program(context,
                              "kernel void main_step(global float* x) {"
                              "  local float tile[SIZE]; tile[get_local_id(0)] = x[0];"
                              "  barrier(CLK_LOCAL_MEM_FENCE); x[1] = tile[(int)x[2]]; }");
    program.build(options);
    cl::Kernel kernel(program, "main_step");
    // Some versions of PoCL say 0.
    std::printf("%lu ", kernel.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(queue.getInfo<CL_QUEUE_DEVICE>()));
    kernel.setArg(0, cl::Buffer(device.memory, true));
    return kernel;
  };
  const cl::Kernel small = build("-DSIZE=64");
  const cl::Kernel large = build("-DSIZE=256");
  for (const int size : {16, 16, 32})
    queue.enqueueNDRangeKernel(small, cl::NullRange, cl::NDRange(size), {8});
  queue.enqueueNDRangeKernel(large, cl::NullRange, cl::NDRange(16), {8});
  queue.finish();
  try {
    build("-DSIZE=misspelt");
  } catch (const cl::BuildError&) {
    std::puts("refused");
  }
}

void polls(int sleeps) {
  const Device device;
  cl_kernel kernel = device.slow_kernel();
  for (int turn = 0; turn < 30; ++turn) {
    cl_event event = nullptr;
    device.launch(kernel, &event);
    check(clFlush(device.queue));
    for (cl_int status = CL_QUEUED; status > CL_COMPLETE;) {
      if (sleeps != 0) std::this_thread::sleep_for(200us);
      check(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr));
    }
    clReleaseEvent(event);
  }
}

}  // namespace
}  // namespace client

int main(int argc, char** argv) try {
  using namespace client;
  return play(std::span(argv, argc), {{"stages", stages},
                                      {"nested", nested},
                                      {"pauses", pauses},
                                      {"bindings", bindings},
                                      {"plugins", plugins},
                                      {"variants", variants},
                                      {"polls", polls}});
} catch (const std::exception& error) {
  std::puts(error.what());
  return 96;
}
