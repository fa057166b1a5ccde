// The walkthrough's program, which lets heat spread over a plate. CLIENT_PLATFORM picks its platform.
#define CL_HPP_TARGET_OPENCL_VERSION 300
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>
#include <algorithm>

#include "tests/clients/device.h"

namespace {

constexpr std::size_t side = 1024;
constexpr const char* source = R"(
  kernel void diffuse(global const float* now, global float* next, int side) {
    const int at = get_global_id(1) * side + get_global_id(0);
    next[at] = (now[at - 1] + now[at + 1] + now[at - side] + now[at + side]) / 4;
  })";

}  // namespace

int main() try {
  const cl::Context context{cl::Device(client::all_devices().front())};
  cl::CommandQueue queue(context);
  const cl::Program program(context, source, true);
  cl::KernelFunctor<cl::Buffer, cl::Buffer, int> diffuse(program, "diffuse");
  const cl::EnqueueArgs inside(queue, {1, 1}, {side - 32, side - 32}, cl::NullRange);
  std::vector<float> plate(side * side, 20);
  plate[side * side / 2 + side / 2] = 1e6;
  cl::Buffer now(context, plate.begin(), plate.end(), false);
  cl::Buffer next(context, plate.begin(), plate.end(), false);

  for (int step = 1; step <= 5000; ++step) {
    diffuse(inside, now, next, side);
    queue.finish();
    std::swap(now, next);
    if (step % 500 == 0) {
      queue.enqueueReadBuffer(now, CL_TRUE, 0, plate.size() * sizeof(float), plate.data());
      std::printf("hottest: %g\n", std::ranges::max(plate));
    }
  }
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
