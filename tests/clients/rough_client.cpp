// Scenes that press on the tracer, or end badly.
#include <unistd.h>

#include <csignal>
#include <latch>
#include <thread>

#include "tests/clients/device.h"

namespace client {
namespace {

using namespace std::chrono_literals;

/// So many launches, with 2 ms between them.
void steady(int launches) {
  const Device device;
  cl_kernel kernel = device.kernel("nothing");
  for (int turn = 0; turn < launches; ++turn) {
    device.launch(kernel);
    device.finish();
    std::this_thread::sleep_for(2ms);
  }
  std::puts("done");
}

/// Waits for each of 20 kernels by asking, and prints how often it asked.
void poll(int /*unused*/) {
  const Device device;
  cl_kernel kernel = device.slow_kernel();
  long questions = 0;
  for (int turn = 0; turn < 20; ++turn) {
    cl_event event = nullptr;
    device.launch(kernel, &event);
    check(clFlush(device.queue));
    for (cl_int status = CL_QUEUED; status > CL_COMPLETE; ++questions)
      check(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr));
  }
  std::printf("%ld\n", questions);
}

/// All are alive at once, and each launches ten kernels.
void crowd(int threads) {
  const Device device;
  cl_kernel kernel = device.kernel("nothing");
  std::latch together(threads);
  std::vector<std::jthread> running;
  running.reserve(threads);
  for (int thread = 0; thread < threads; ++thread) {
    running.emplace_back([&] {
      for (int turn = 0; turn < 10; ++turn) device.launch(kernel);
      together.arrive_and_wait();
      device.finish();
    });
  }
}

/// Millions of calls that can't be folded, at a pace that a reader keeps up with.
void chatter(int millions) {
  cl_device_id device = all_devices().front();
  for (int turn = 1; turn <= millions * 1'000'000; ++turn) {
    clRetainDevice(device);
    if (turn % 20'000 == 0) std::this_thread::sleep_for(4ms);
  }
  std::puts("done");
}

/// Two kernels whose names differ only after 1000 letters. PoCL can't compile those, so their launches fail.
void long_names(int /*unused*/) {
  const Device device;
  const std::string stem(1000, 'k');
  const std::string text = "kernel void " + stem + "a(int x) {} kernel void " + stem + "b(int x) {}";
  const char* start = text.c_str();
  cl_program program = clCreateProgramWithSource(device.context, 1, &start, nullptr, nullptr);
  check(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
  for (const char* end : {"a", "b"})
    clEnqueueTask(device.queue, clCreateKernel(program, (stem + end).c_str(), nullptr), 0, nullptr, nullptr);
}

/// Another thread is in clFinish meanwhile.
void own_crash(int /*unused*/) {
  leave_no_core_file();
  const Device device;
  device.launch(device.kernel("spin", 2'000'000'000));
  const std::jthread waiter([&] { device.finish(); });
  std::this_thread::sleep_for(300ms);
  // The crash is the point.
  // NOLINTNEXTLINE(performance-no-int-to-ptr,clang-analyzer-core.FixedAddressDereference)
  *reinterpret_cast<volatile int*>(std::uintptr_t{8}) = 1;
}

void call_crash(int /*unused*/) {
  leave_no_core_file();
  const Device device;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the crash is the point.
  clSetKernelArg(device.kernel("spin"), 1, sizeof(int), reinterpret_cast<void*>(std::uintptr_t{8}));
}

/// An earlier kernel has not been seen to end either.
void kernel_crash(int /*unused*/) {
  leave_no_core_file();
  Device device;
  cl_kernel innocent = device.kernel("nothing");
  const char* text = "kernel void stray(global float* x) { x[1L << 44] = 1; }";
  device.program = clCreateProgramWithSource(device.context, 1, &text, nullptr, nullptr);
  check(clBuildProgram(device.program, 0, nullptr, "", nullptr, nullptr));
  device.launch(innocent);
  device.launch(device.kernel("stray"));
  device.finish();
}

/// With `is_direct`, it waits for the event itself.
void deadlock(int is_direct) {
  const Device device;
  cl_event never = clCreateUserEvent(device.context, nullptr);
  alarm(2);
  if (is_direct != 0) clWaitForEvents(1, &never);
  device.launch(device.kernel("nothing"), nullptr, never);
  device.finish();
}

void exhaust_memory(int /*unused*/) {
  leave_no_core_file();
  all_devices();
  const std::vector<char> too_much(std::size_t{1} << 60);
  std::printf("%p\n", static_cast<const void*>(too_much.data()));
}

/// Prints each signal that it gets, and exits after `count` of them.
void print_signals(int count) {
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, nullptr);
  all_devices();
  std::puts("waiting");
  for (int signal = 0; count > 0; --count) {
    std::fflush(stdout);
    sigwait(&all, &signal);
    std::printf("%d\n", signal);
  }
}

}  // namespace
}  // namespace client

int main(int argc, char** argv) {
  using namespace client;
  return play(std::span(argv, argc), {{"steady", steady},
                                      {"poll", poll},
                                      {"crowd", crowd},
                                      {"chatter", chatter},
                                      {"long-names", long_names},
                                      {"own-crash", own_crash},
                                      {"call-crash", call_crash},
                                      {"kernel-crash", kernel_crash},
                                      {"deadlock", deadlock},
                                      {"exhaust-memory", exhaust_memory},
                                      {"print-signals", print_signals}});
}
