// The loops that tests/bench/tracing times.
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <ctime>
#include <numeric>
#include <thread>

#include "tests/clients/device.h"

namespace client {
namespace {

long long thread_time() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec * 1'000'000'000LL + time.tv_nsec;
}

/// Two take turns, since a run of one would be folded into a single record.
cl_device_info question(int turn) {
  return turn % 2 == 0 ? CL_DEVICE_MAX_COMPUTE_UNITS : CL_DEVICE_VENDOR_ID;
}

/// By each thread's CPU time, since there may be more threads than cores. It pauses so that no record is
/// lost, which would be cheaper than keeping it.
void calls(int threads) {
  constexpr int turns = 50'000;
  constexpr int bursts = 20;
  cl_device_id device = all_devices().front();
  std::vector<long long> times(threads);
  {
    std::vector<std::jthread> running;
    for (long long& total : times) {
      running.emplace_back([&total, device, threads] {
        cl_uint units = 0;
        for (int burst = 0; burst < bursts; ++burst) {
          const long long begin = thread_time();
          for (int turn = 0; turn < turns; ++turn)
            clGetDeviceInfo(device, question(turn), sizeof units, &units, nullptr);
          total += thread_time() - begin;
          std::this_thread::sleep_for(std::chrono::milliseconds(10 * threads));
        }
      });
    }
  }
  std::printf("%lld\n", std::reduce(times.begin(), times.end()) / threads / bursts / turns);
}

/// The driver refuses this read at once, so nearly all that tracing adds is the layer's own work.
// NOLINTNEXTLINE(misc-no-recursion): it is for the depth.
[[gnu::noinline]] int refused_read(cl_command_queue queue, int frames) {
  if (frames == 0) return clEnqueueReadBuffer(queue, nullptr, CL_FALSE, 0, 0, nullptr, 0, nullptr, nullptr);
  return refused_read(queue, frames - 1) + 1;
}

/// The median of bursts of calls whose stacks are `depth` frames deep.
void stacks(int depth) {
  constexpr int turns = 10'000;
  cl_device_id device = all_devices().front();
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
  std::vector<long long> times(41);
  for (long long& time : times) {
    time = nanoseconds_of([&] {
      for (int turn = 0; turn < turns; ++turn) refused_read(queue, depth - turn % 2);
    });
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  std::ranges::sort(times);
  std::printf("%lld\n", times[times.size() / 2] / turns);
}

/// The median of bursts of 100 launches. With `profiles`, it asks for the events and reads their timestamps
/// itself.
void kernels(int profiles) {
  const Device device(profiles != 0 ? CL_QUEUE_PROFILING_ENABLE : 0);
  cl_kernel kernel = device.kernel("nothing");
  std::array<cl_event, 100> events{};
  std::vector<long long> times(301);
  for (long long& time : times) {
    time = nanoseconds_of([&] {
      for (cl_event& event : events) device.launch(kernel, profiles != 0 ? &event : nullptr);
      device.finish();
      for (cl_event event : std::span(events).first(profiles != 0 ? events.size() : 0)) {
        cl_ulong stamp = 0;
        for (cl_uint which = 0; which < 4; ++which)
          clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_QUEUED + which, sizeof stamp, &stamp, nullptr);
        clReleaseEvent(event);
      }
    });
  }
  std::ranges::sort(times);
  std::printf("%lld\n", times[times.size() / 2] / std::ssize(events));
}

/// A million calls a second. Prints the longest that a thousand of them and a line of output took.
void flood(int seconds) {
  cl_device_id device = all_devices().front();
  auto next = std::chrono::steady_clock::now();
  std::chrono::nanoseconds longest{};
  for (int turn = 0; turn < 1000 * seconds; ++turn) {
    const auto begin = std::chrono::steady_clock::now();
    cl_uint units = 0;
    for (int call = 0; call < 1000; ++call)
      clGetDeviceInfo(device, question(call), sizeof units, &units, nullptr);
    std::printf("turn %d\n", turn);
    longest = std::max(longest, std::chrono::steady_clock::now() - begin);
    std::this_thread::sleep_until(next += std::chrono::milliseconds(1));
  }
  std::printf("%ld\n", longest.count());
}

/// Prints its peak memory in KiB, after `thousands` of launches.
void memory(int thousands) {
  const Device device;
  cl_kernel kernel = device.kernel("nothing");
  for (int turn = 1; turn <= 1000 * thousands; ++turn) {
    device.launch(kernel);
    if (turn % 1000 == 0) device.finish();
  }
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  std::printf("%ld\n", usage.ru_maxrss);
}

}  // namespace
}  // namespace client

int main(int argc, char** argv) {
  using namespace client;
  return play(
      std::span(argv, argc),
      {{"calls", calls}, {"stacks", stacks}, {"kernels", kernels}, {"flood", flood}, {"memory", memory}});
}
