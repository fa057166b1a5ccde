// Programs of several shapes, each of which can get slower in several ways:
//
//     cltare-bench-shapes SHAPE REGRESSION AMOUNT
//
// The added time is in proportion to the amount. It prints how many nanoseconds building its kernels took.
#include <cmath>

#include "tests/clients/device.h"

namespace {

constexpr int iterations = 90;

void compute_on_host(double millions) {
  volatile double sum = 0;
  for (long step = std::lround(1e6 * millions); step > 0; --step) sum = sum + 1;
}

struct Program {
  std::string regression;
  double amount = 0;
  client::Device device{0};
  cl_kernel kernel = device.kernel("spin");
  double launches_owed = 0;

  [[nodiscard]] double amount_of(const char* kind) const { return regression == kind ? amount : 0; }

  void launch(int iteration, std::size_t groups) {
    const double late = 3 * iteration >= 2 * iterations ? 3 * amount_of("late") : 0;
    const auto turns = static_cast<int>(1000 * (1 + amount_of("kernel") + late));
    client::check(clSetKernelArg(kernel, 1, sizeof turns, &turns));
    const std::size_t local = 64;
    const std::size_t global = groups * local;
    for (launches_owed += 1 + amount_of("launches"); launches_owed >= 1; --launches_owed)
      client::check(
          clEnqueueNDRangeKernel(device.queue, kernel, 1, nullptr, &global, &local, 0, nullptr, nullptr));
  }

  void read() const {
    float first = 0;
    client::check(clEnqueueReadBuffer(device.queue, device.memory, CL_TRUE, 0, sizeof first, &first, 0,
                                      nullptr, nullptr));
  }

  void iterate(const std::string& shape, int iteration) {
    if (shape == "steady") {
      launch(iteration, 40);
      read();
    } else if (shape == "growing") {  // It waits only at its end.
      launch(iteration, 1 + iteration);
    } else if (shape == "shrinking") {  // As a factorisation does.
      launch(iteration, 1);
      launch(iteration, 1 + (iterations - iteration) * (iterations - iteration) / 64);
      device.finish();
    } else {  // The host and the device take turns, and every tenth turn is a long one.
      launch(iteration, iteration % 10 == 0 ? 100 : 15);
      read();
      compute_on_host(0.7);
    }
  }
};

}  // namespace

int main(int argc, char** argv) {
  const std::span words(argv, argc);
  if (words.size() != 4) return 2;
  client::all_devices();
  Program* program = nullptr;
  std::printf("%lld\n",
              client::nanoseconds_of([&] { program = new Program{words[2], std::stod(words[3])}; }));
  compute_on_host(150 * program->amount_of("start"));
  for (int iteration = 0; iteration < iterations; ++iteration) program->iterate(words[1], iteration);
  program->device.finish();
  compute_on_host(150 * program->amount_of("ending"));
}
