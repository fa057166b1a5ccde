// The set-up that the small programs for the tracer share. They know nothing of cltare.
#pragma once

#include <CL/cl.h>
#include <sys/resource.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace client {

inline void check(cl_int code) {
  if (code == CL_SUCCESS) return;
  std::printf("error %d\n", code);
  std::exit(99);
}

inline void leave_no_core_file() {
  const rlimit none{};
  setrlimit(RLIMIT_CORE, &none);
}

constexpr const char* source = R"(
kernel void nothing(global float* x) {}
kernel void spin(global float* x, int turns) {
  float value = x[get_global_id(0)];
  for (int i = 0; i < turns; ++i) value = value * 0.999f + 1;
  x[get_global_id(0)] = value;
}
kernel void multiply(global float* x, int n) {
  const int row = get_global_id(1), column = get_global_id(0);
  float sum = 0;
  for (int i = 0; i < n; ++i) sum += x[row * n + i] * x[(n + column) * n + i];
  x[(2 * n + row) * n + column] = sum;
})";

/// Those of the platform that CLIENT_PLATFORM numbers, or of the first.
inline std::vector<cl_device_id> all_devices() {
  std::vector<cl_platform_id> platforms(8);
  check(clGetPlatformIDs(8, platforms.data(), nullptr));
  const char* chosen = std::getenv("CLIENT_PLATFORM");
  std::vector<cl_device_id> devices(8);
  cl_uint count = 0;
  check(clGetDeviceIDs(platforms.at(chosen != nullptr ? std::stoul(chosen) : 0), CL_DEVICE_TYPE_ALL, 8,
                       devices.data(), &count));
  devices.resize(count);
  return devices;
}

/// It releases nothing, as small programs don't.
struct Device {
  explicit Device(cl_command_queue_properties properties = 0, cl_device_id chosen = all_devices().front())
      : id(chosen),
        context(clCreateContext(nullptr, 1, &id, nullptr, nullptr, nullptr)),
        queue(clCreateCommandQueue(context, id, properties, nullptr)),
        program(build("")),
        memory(buffer(std::size_t{12} << 20)) {
    const float zero = 0;
    check(clEnqueueFillBuffer(queue, memory, &zero, sizeof zero, 0, std::size_t{12} << 20, 0, nullptr,
                              nullptr));
    finish();
  }

  [[nodiscard]] cl_program build(const std::string& options) const {
    const char* text = source;
    cl_program made = clCreateProgramWithSource(context, 1, &text, nullptr, nullptr);
    check(clBuildProgram(made, 0, nullptr, options.c_str(), nullptr, nullptr));
    return made;
  }

  [[nodiscard]] cl_mem buffer(std::size_t bytes, cl_mem_flags flags = CL_MEM_READ_WRITE) const {
    return clCreateBuffer(context, flags, bytes, nullptr, nullptr);
  }

  /// `number` is the second argument, unless it is 0.
  [[nodiscard]] cl_kernel kernel(const char* name, int number = 0) const {
    cl_kernel made = clCreateKernel(program, name, nullptr);
    check(clSetKernelArg(made, 0, sizeof(cl_mem), &memory));
    if (number != 0) check(clSetKernelArg(made, 1, sizeof number, &number));
    return made;
  }

  /// Some tens of milliseconds.
  [[nodiscard]] cl_kernel slow_kernel() const { return kernel("spin", 10'000'000); }

  void launch(cl_kernel what, cl_event* event = nullptr, cl_event after = nullptr) const {
    const std::size_t one = 1;
    check(clEnqueueNDRangeKernel(queue, what, 1, nullptr, &one, &one, after != nullptr ? 1 : 0,
                                 after != nullptr ? &after : nullptr, event));
  }

  void finish() const { check(clFinish(queue)); }

  cl_device_id id;
  cl_context context;
  cl_command_queue queue;
  cl_program program;
  cl_mem memory;
};

inline long long nanoseconds_of(const std::function<void()>& action) {
  const auto begin = std::chrono::steady_clock::now();
  action();
  return std::chrono::nanoseconds(std::chrono::steady_clock::now() - begin).count();
}

/// Runs the scene that the first argument names, and passes it the second, which is 0 if absent.
inline int play(std::span<char*> words, const std::map<std::string, void (*)(int)>& scenes) {
  if (words.size() < 2 || !scenes.contains(words[1])) return 98;
  scenes.at(words[1])(words.size() > 2 ? std::stoi(words[2]) : 0);
  return 0;
}

}  // namespace client
