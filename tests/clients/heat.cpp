// The manual's example, which lets heat spread over a plate. CLIENT_PLATFORM picks its platform.
#define CL_HPP_TARGET_OPENCL_VERSION 300
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_CL_1_2_DEFAULT_BUILD
#include <CL/opencl.hpp>
#include <algorithm>

#include "tests/clients/device.h"

namespace {
constexpr std::size_t side = 2048;
constexpr std::size_t bytes = side * side * sizeof(float);
constexpr const char* source = R"(
  kernel void diffuse(global const float* now, global float* next, global const float* material, int side) {
    const int at = get_global_id(1) * side + get_global_id(0);
    const float around = (now[at - 1] + now[at + 1] + now[at - side] + now[at + side]) / 4;
    next[at] = mix(now[at], around, material[at]);
  })";

}  // namespace

int main() try {
  const cl::Context context{cl::Device(client::all_devices().front())};
  cl::CommandQueue queue(context);
  const cl::Program program(context, source, true);
  cl::KernelFunctor<cl::Buffer, cl::Buffer, cl::Buffer, int> diffuse(program, "diffuse");
  const cl::EnqueueArgs inside(queue, {1, 1}, {side - 32, side - 32}, cl::NullRange);
  const std::vector<float> copper(side * side, 0.9F);
  std::vector<float> plate(side * side, 20);
  plate[side * side / 2 + side / 2] = 1e6;
  cl::Buffer now(context, plate.begin(), plate.end(), false);
  cl::Buffer next(context, plate.begin(), plate.end(), false);
  const cl::Buffer material(context, CL_MEM_READ_ONLY, bytes);

  for (int step = 0; step < 500; ++step) {
    queue.enqueueWriteBuffer(material, CL_TRUE, 0, bytes, copper.data());
    diffuse(inside, now, next, material, side);
    std::swap(now, next);
  }
  queue.enqueueReadBuffer(now, CL_TRUE, 0, bytes, plate.data());
  std::printf("hottest: %g\n", std::ranges::max(plate));
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
