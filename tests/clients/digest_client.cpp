// Uploads that look repeated, and memory that is not safe to read.
#include <sys/mman.h>

#include <algorithm>

#include "tests/clients/device.h"

namespace client {
namespace {

constexpr std::size_t bytes = 8 << 20;
constexpr int turns = 40;

struct Mover : Device {
  cl_kernel step = kernel("spin", 1);

  void write(const void* from, cl_bool blocks) const {
    check(clEnqueueWriteBuffer(queue, memory, blocks, 0, bytes, from, 0, nullptr, nullptr));
  }
  void read(void* to, cl_bool blocks, cl_event* event = nullptr) const {
    check(clEnqueueReadBuffer(queue, memory, blocks, 0, bytes, to, 0, nullptr, event));
  }
};

/// One byte changes in every `period`th turn, or never for 0.
void weights(int period) {
  const Mover device;
  std::vector<char> host(bytes);
  for (int turn = 1; turn <= turns; ++turn) {
    if (period > 0 && turn % period == 0) ++host[bytes / 3 + turn];
    device.write(host.data(), CL_FALSE);
    device.launch(device.step);
    device.finish();
  }
}

/// Neither the buffer's flags nor the kernel's signature tell that it is written only in that turn.
void table(int writing_turn) {
  const Mover device;
  cl_kernel reader = device.kernel("nothing");
  const std::vector<char> host(bytes);
  for (int turn = 1; turn <= turns; ++turn) {
    device.write(host.data(), CL_TRUE);
    device.launch(turn == writing_turn ? device.step : reader);
  }
  device.finish();
}

/// Only the last upload differs.
void late_change(int /*unused*/) {
  const Mover device;
  std::vector<char> host(bytes);
  for (int turn = 1; turn <= turns; ++turn) {
    if (turn == turns) std::ranges::fill(host, 1);
    device.write(host.data(), CL_TRUE);
    device.launch(device.step);
  }
  device.finish();
}

/// The host changes the last byte in every `period`th turn, or never for 0.
void round_trip(int period) {
  const Mover device;
  std::vector<char> host(bytes);
  for (int turn = 0; turn < turns; ++turn) {
    device.launch(device.step);
    device.read(host.data(), CL_TRUE);
    if (period > 0 && (turn + 1) % period == 0) ++host.back();
    device.write(host.data(), CL_TRUE);
  }
}

/// Nothing runs until all is enqueued, so at each upload's call the memory still has the same stale bytes.
void held_back(int /*unused*/) {
  const Mover device;
  std::vector<char> host(bytes);
  device.launch(device.kernel("spin", 100'000'000));
  for (int turn = 0; turn < turns; ++turn) {
    device.launch(device.step);
    device.read(host.data(), CL_FALSE);
    device.write(host.data(), CL_FALSE);
  }
  device.finish();
}

/// In later turns it learns of each read's end by polling, and gives the memory back before it waits again.
void freed_early(int /*unused*/) {
  const Mover device;
  for (int turn = 0; turn < turns; ++turn) {
    void* host = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    cl_event done = nullptr;
    device.read(host, CL_FALSE, &done);
    clFlush(device.queue);
    for (cl_int status = CL_QUEUED; status != CL_COMPLETE;)
      check(clGetEventInfo(done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr));
    if (turn < 2) device.write(host, CL_TRUE);
    check(mprotect(host, bytes, PROT_NONE));
    device.finish();
    munmap(host, bytes);
    clReleaseEvent(done);
  }
}

}  // namespace
}  // namespace client

int main(int argc, char** argv) {
  using namespace client;
  return play(std::span(argv, argc), {{"weights", weights},
                                      {"table", table},
                                      {"late-change", late_change},
                                      {"round-trip", round_trip},
                                      {"held-back", held_back},
                                      {"freed-early", freed_early}});
}
