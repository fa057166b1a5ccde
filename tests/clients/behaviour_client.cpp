// Scenes that use the corners of OpenCL and of a process's life, and print what they see.
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <thread>

#include "tests/clients/device.h"

namespace client {
namespace {

using namespace std::chrono_literals;

void print_queue(const Device& device, cl_command_queue queue) {
  cl_command_queue_properties bits = 0;
  std::array<cl_queue_properties, 8> list{};
  std::size_t size = 99;
  const cl_int listed =
      clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, sizeof list, list.data(), &size);
  check(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof bits, &bits, nullptr));
  cl_event event = nullptr;
  check(clEnqueueTask(queue, device.kernel("nothing"), 0, nullptr, &event));
  check(clFinish(queue));
  cl_ulong stamp = 0;
  const cl_int profiled =
      clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof stamp, &stamp, nullptr);
  std::printf("bits %lu, list %d %zu [%lu %lu], profiling %d\n", bits, listed, size, list[0], list[1],
              profiled);
}

void introspect(int status) {
  const Device device;
  print_queue(device, device.queue);
  print_queue(device, clCreateCommandQueueWithProperties(device.context, device.id, nullptr, nullptr));
  for (const cl_queue_properties bits :
       {0, CL_QUEUE_PROFILING_ENABLE, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE}) {
    const std::array<cl_queue_properties, 3> list{CL_QUEUE_PROPERTIES, bits, 0};
    print_queue(device, clCreateCommandQueueWithProperties(device.context, device.id, list.data(), nullptr));
  }
  std::array<cl_int, 3> codes{};
  clCreateCommandQueue(device.context, device.id, 1 << 20, codes.data());
  clCreateKernel(device.program, "missing", &codes[1]);
  codes[2] = clEnqueueReadBufferRect(device.queue, device.memory, CL_TRUE, nullptr, nullptr, nullptr, 0, 0, 0,
                                     0, nullptr, 0, nullptr, nullptr);
  std::printf("codes %d %d %d, input %d\n", codes[0], codes[1], codes[2], std::getchar());
  std::exit(status);
}

void every_transfer(int /*unused*/) {
  const Device device;
  std::vector<char> host(4096);
  const std::array<std::size_t, 3> origin{};
  const std::array<std::size_t, 3> region{8, 4, 1};
  check(
      clEnqueueWriteBuffer(device.queue, device.memory, CL_FALSE, 0, 1000, host.data(), 0, nullptr, nullptr));
  check(clEnqueueReadBufferRect(device.queue, device.memory, CL_TRUE, origin.data(), origin.data(),
                                region.data(), 0, 0, 0, 0, host.data(), 0, nullptr, nullptr));
  check(clEnqueueCopyBuffer(device.queue, device.memory, device.buffer(300), 0, 0, 300, 0, nullptr, nullptr));
  for (const auto& [flags, bytes] :
       {std::pair(CL_MAP_WRITE, 500), {CL_MAP_READ, 400}, {CL_MAP_WRITE_INVALIDATE_REGION, 300}}) {
    void* mapped = clEnqueueMapBuffer(device.queue, device.memory, CL_TRUE, flags, 0, bytes, 0, nullptr,
                                      nullptr, nullptr);
    check(clEnqueueUnmapMemObject(device.queue, device.memory, mapped, 0, nullptr, nullptr));
  }
  const cl_image_format format{CL_RGBA, CL_FLOAT};
  cl_mem image = clCreateImage2D(device.context, CL_MEM_READ_WRITE, &format, 8, 4, 0, nullptr, nullptr);
  check(clEnqueueWriteImage(device.queue, image, CL_TRUE, origin.data(), region.data(), 0, 0, host.data(), 0,
                            nullptr, nullptr));
  void* shared = clSVMAlloc(device.context, CL_MEM_READ_WRITE, 700, 0);
  check(clEnqueueSVMMemcpy(device.queue, CL_TRUE, shared, host.data(), 700, 0, nullptr, nullptr));
  clSVMFree(device.context, shared);
  std::array<cl_kernel, 3> kernels{};
  check(clCreateKernelsInProgram(device.program, 3, kernels.data(), nullptr));
  const std::array<std::size_t, 3> global{6, 4, 2};
  const std::array<std::size_t, 3> local{3, 2, 1};
  check(clSetKernelArg(kernels[0], 0, sizeof(cl_mem), &device.memory));
  check(clEnqueueNDRangeKernel(device.queue, clCloneKernel(kernels[0], nullptr), 3, nullptr, global.data(),
                               local.data(), 0, nullptr, nullptr));
  device.finish();
}

/// A kernel in an out-of-order queue waits 300 ms for another thread, while a later one runs.
void user_event(int /*unused*/) {
  const Device device(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_event gate = clCreateUserEvent(device.context, nullptr);
  cl_event last = nullptr;
  device.launch(device.kernel("nothing"), &last, gate);
  device.launch(device.slow_kernel());
  const std::jthread opener([&] {
    std::this_thread::sleep_for(300ms);
    clSetUserEventStatus(gate, CL_COMPLETE);
  });
  check(clWaitForEvents(1, &last));
  device.finish();
}

/// Four threads at a time, each with a context on a sub-device, make 1000 launches in all.
void threads(int /*unused*/) {
  const std::array<cl_device_partition_property, 3> equally{CL_DEVICE_PARTITION_EQUALLY, 1, 0};
  std::vector<cl_device_id> parts(1024);
  cl_uint count = 0;
  check(clCreateSubDevices(all_devices().front(), equally.data(), 1024, parts.data(), &count));
  std::vector<Device> devices;
  for (cl_uint index = 0; index < 4; ++index) devices.emplace_back(0, parts[index % std::min(count, 2U)]);
  for (int wave = 0; wave < 5; ++wave) {
    std::vector<std::jthread> running;
    for (const Device& device : devices) {
      running.emplace_back([&device, kernel = device.kernel("nothing")] {
        for (int turn = 0; turn < 50; ++turn) device.launch(kernel);
        device.finish();
      });
    }
  }
}

/// Launches three kernels and never waits for them. Then 0 is _exit, and any other number a signal.
void die(int signal) {
  const Device device;
  cl_kernel kernel = device.kernel("nothing");
  cl_event last = nullptr;
  for (int turn = 0; turn < 3; ++turn) device.launch(kernel, &last);
  clFlush(device.queue);
  // By a callback, since asking would count as a wait, after which the layer collects at once.
  static std::atomic<bool> has_ended = false;
  check(clSetEventCallback(last, CL_COMPLETE, [](cl_event, cl_int, void*) { has_ended = true; }, nullptr));
  while (!has_ended) std::this_thread::sleep_for(10ms);
  std::this_thread::sleep_for(2s);
  leave_no_core_file();
  if (signal == 0) _exit(7);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

/// Many commands never run, and another thread waits for one that does. With `is_sudden` it ends by _exit.
void leave_some(int is_sudden) {
  const Device held;
  const Device device;
  cl_kernel kernel = held.kernel("nothing");
  cl_event never = clCreateUserEvent(held.context, nullptr);
  for (int turn = 0; turn < (is_sudden != 0 ? 1 : 300); ++turn) held.launch(kernel, nullptr, never);
  device.launch(device.slow_kernel());
  std::thread([&] { device.finish(); }).join();
  if (is_sudden != 0) _exit(0);
}

void hang(int /*unused*/) {
  const Device device;
  device.launch(device.kernel("nothing"), nullptr, clCreateUserEvent(device.context, nullptr));
  std::puts("waiting");
  std::fflush(stdout);
  device.finish();
}

/// Parent and child each make 1000 calls, with every descriptor closed.
void fork_and_close(int /*unused*/) {
  cl_device_id device = all_devices().front();
  const pid_t child = fork();
  for (int descriptor = 3; descriptor < 256; ++descriptor) close(descriptor);
  for (int turn = 0; turn < 1000; ++turn) clRetainDevice(device);
  if (child == 0) _exit(0);
  waitpid(child, nullptr, 0);
}

/// Makes three million calls while its parent, which should take their records, stands still.
void flood(int /*unused*/) {
  cl_device_id device = all_devices().front();
  kill(getppid(), SIGSTOP);
  std::this_thread::sleep_for(100ms);
  for (int turn = 0; turn < 3'000'000; ++turn) clRetainDevice(device);
  kill(getppid(), SIGCONT);
}

}  // namespace
}  // namespace client

int main(int argc, char** argv) {
  using namespace client;
  return play(std::span(argv, argc), {{"introspect", introspect},
                                      {"every-transfer", every_transfer},
                                      {"user-event", user_event},
                                      {"threads", threads},
                                      {"die", die},
                                      {"hang", hang},
                                      {"leave-some", leave_some},
                                      {"fork", fork_and_close},
                                      {"flood", flood}});
}
