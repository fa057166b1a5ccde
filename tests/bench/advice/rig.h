// What the advice benchmark's C and C++ programs share: a device, some kernels, and the way to report.
#pragma once

#include <array>
#include <numeric>

#include "tests/clients/device.h"

namespace client {

constexpr const char* kernel_text = R"(
kernel void churn(global float* x, int turns) {
  const size_t i = get_global_id(0);
  float value = x[i];
  for (int turn = 0; turn < turns; ++turn) value = value * 0.999f + 0.25f;
  x[i] = value;
}
kernel void bump(global float* x) { x[get_global_id(0)] += 1; }
kernel void blend(global float* x, global const float* y, int stride) {
  const size_t i = get_global_id(0);
  x[i] = x[i] / 2 + y[i * stride];
}
kernel void ramp(global float* x) { x[get_global_id(0)] = get_global_id(0) % 16; }
kernel void series(global float* x, int count, int share) {
  for (int i = get_global_id(0) * share; i < min(count, (int)(get_global_id(0) + 1) * share); ++i) {
    float sum = 0;
    for (int term = 1; term <= 16; ++term) sum = sum * 0.5f + x[i] * term;
    x[i] = sum / 32 + 1;
  }
})";

struct Rig {
  cl_device_id id = all_devices().front();
  bool is_gpu = ask<cl_device_type>(CL_DEVICE_TYPE) == CL_DEVICE_TYPE_GPU;
  /// Enough work-items to fill the device.
  std::size_t width = std::size_t{ask<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS)} * 2048;
  cl_context context = clCreateContext(nullptr, 1, &id, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, id, 0, nullptr);
  cl_program program = build(kernel_text);
  cl_mem state = zeros(width);

  template <class Value>
  [[nodiscard]] Value ask(cl_device_info what) const {
    Value value{};
    check(clGetDeviceInfo(id, what, sizeof value, &value, nullptr));
    return value;
  }

  [[nodiscard]] cl_program build(const char* text, const char* options = "") const {
    cl_program made = clCreateProgramWithSource(context, 1, &text, nullptr, nullptr);
    check(clBuildProgram(made, 0, nullptr, options, nullptr, nullptr));
    return made;
  }

  [[nodiscard]] cl_mem zeros(std::size_t count) const {
    cl_mem made = clCreateBuffer(context, CL_MEM_READ_WRITE, count * sizeof(float), nullptr, nullptr);
    const float zero = 0;
    check(clEnqueueFillBuffer(queue, made, &zero, sizeof zero, 0, count * sizeof zero, 0, nullptr, nullptr));
    check(clFinish(queue));
    return made;
  }

  template <class... Arguments>
  static cl_kernel kernel_of(cl_program from, const char* name, Arguments... arguments) {
    cl_kernel made = clCreateKernel(from, name, nullptr);
    [[maybe_unused]] cl_uint index = 0;
    // NOLINTNEXTLINE(bugprone-sizeof-expression): a handle is a pointer.
    (check(clSetKernelArg(made, index++, sizeof arguments, &arguments)), ...);
    return made;
  }
  cl_kernel kernel(const char* name, auto... arguments) const {
    return kernel_of(program, name, arguments...);
  }

  /// For `churn` over `width` items to take roughly that long.
  [[nodiscard]] int turns_for(double milliseconds) const {
    return static_cast<int>(milliseconds * (is_gpu ? 100'000 : 300));
  }

  /// A `local` of 0 leaves the choice to the driver.
  void launch(cl_kernel what, std::size_t global, std::size_t local = 64, cl_event* event = nullptr) const {
    check(clEnqueueNDRangeKernel(queue, what, 1, nullptr, &global, local > 0 ? &local : nullptr, 0, nullptr,
                                 event));
  }

  /// Of the buffer's first values. It waits for the queue.
  [[nodiscard]] double checksum(cl_mem buffer) const {
    std::array<float, 64> values{};
    check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof values, values.data(), 0, nullptr, nullptr));
    return std::accumulate(values.begin(), values.end(), 0.0);
  }
};

/// Prints how many seconds `work` took, and the checksum that it gave.
inline void report(const std::function<double()>& work) {
  double checksum = 0;
  const long long time = nanoseconds_of([&] { checksum = work(); });
  std::printf("%.6f %.6g\n", static_cast<double>(time) / 1e9, checksum);
}

}  // namespace client
