// The manual's example of a slow kernel. Its source is the .cl file of the program's own name.
#define CL_HPP_TARGET_OPENCL_VERSION 300
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_CL_1_2_DEFAULT_BUILD
#include <CL/opencl.hpp>
#include <algorithm>
#include <fstream>
#include <sstream>

#include "tests/clients/device.h"

int main(int /*count*/, char** words) try {
  const cl::Device device(client::all_devices().front());
  const cl::Context context(device);
  cl::CommandQueue queue(context);
  std::ostringstream source;
  source << std::ifstream(std::string(*words) + ".cl").rdbuf();
  cl::KernelFunctor<cl::Buffer, cl::Buffer, int> ripple(cl::Program(context, source.str(), true), "ripple");
  // A CPU gets a smaller pond, so that it takes about as long.
  const bool is_gpu = device.getInfo<CL_DEVICE_TYPE>() == CL_DEVICE_TYPE_GPU;
  const std::size_t side = is_gpu ? 4096 : 1024;
  std::vector<float> pond(side * side);
  pond[side * side / 2 + side / 2] = 1;
  cl::Buffer now(context, pond.begin(), pond.end(), false);
  cl::Buffer before(context, pond.begin(), pond.end(), false);
  const cl::EnqueueArgs inside(queue, {side - 64, side - 64}, {32, 8});

  for (int step = 0; step < (is_gpu ? 4000 : 100); ++step) {
    ripple(inside, now, before, static_cast<int>(side));
    std::swap(now, before);
  }
  queue.enqueueReadBuffer(now, CL_TRUE, 0, pond.size() * sizeof(float), pond.data());
  std::printf("highest: %g\n", std::ranges::max(pond));
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
