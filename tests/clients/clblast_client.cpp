// Scales a vector with CLBlast, whose calls and kernels nobody here wrote.
#include <clblast_c.h>

#include "tests/clients/device.h"

int main() {
  client::Device device;
  std::vector<float> values(4096, 3);
  const std::size_t bytes = values.size() * sizeof(float);
  client::check(clEnqueueWriteBuffer(device.queue, device.memory, CL_TRUE, 0, bytes, values.data(), 0,
                                     nullptr, nullptr));
  client::check(CLBlastSscal(values.size(), 2, device.memory, 0, 1, &device.queue, nullptr));
  client::check(clEnqueueReadBuffer(device.queue, device.memory, CL_TRUE, 0, bytes, values.data(), 0, nullptr,
                                    nullptr));
  std::printf("%g\n", values.back());
}
