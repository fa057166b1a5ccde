// Programs that call OpenCL's C functions. Each has its fault for the argument 0, and the fix for 1.
#include <algorithm>
#include <cmath>
#include <thread>
#include <utility>

#include "tests/bench/advice/rig.h"

namespace client {
namespace {

using std::chrono::milliseconds;

void write(const Rig& rig, cl_mem to, std::span<const float> from, std::size_t first = 0,
           cl_bool blocks = CL_TRUE) {
  check(clEnqueueWriteBuffer(rig.queue, to, blocks, first * sizeof(float), from.size_bytes(), from.data(), 0,
                             nullptr, nullptr));
}

void read(const Rig& rig, cl_mem from, std::span<float> to, std::size_t first = 0, cl_bool blocks = CL_TRUE) {
  check(clEnqueueReadBuffer(rig.queue, from, blocks, first * sizeof(float), to.size_bytes(), to.data(), 0,
                            nullptr, nullptr));
}

void time_steps(int is_fixed) {
  const Rig rig;
  cl_kernel step = rig.kernel("bump", rig.state);
  report([&] {
    for (int turn = 0; turn < 15'000; ++turn) {
      rig.launch(step, 1024);
      if (is_fixed == 0) check(clFinish(rig.queue));
    }
    return rig.checksum(rig.state);
  });
}

void two_stages(int is_fixed) {
  const Rig rig;
  const std::array stages{rig.kernel("bump", rig.state), rig.kernel("churn", rig.state, 8)};
  report([&] {
    for (int turn = 0; turn < 12'000; ++turn) {
      cl_event done = nullptr;
      rig.launch(stages.at(turn % 2), 2048, 256, &done);
      if (is_fixed == 0) check(clWaitForEvents(1, &done));
      clReleaseEvent(done);
    }
    return rig.checksum(rig.state);
  });
}

void image_rows(int is_fixed) {
  constexpr std::size_t side = 480;
  const Rig rig;
  cl_mem image = rig.zeros(side * side);
  cl_kernel filter = rig.kernel("blend", rig.state, image, 1);
  std::vector<float> frame(side * side);
  report([&] {
    for (int number = 0; number < 30; ++number) {
      std::ranges::fill(frame, static_cast<float>(number));
      if (is_fixed != 0) write(rig, image, frame);
      for (std::size_t row = 0; row < side && is_fixed == 0; ++row)
        write(rig, image, std::span(frame).subspan(row * side, side), row * side);
      rig.launch(filter, 4096);
    }
    return rig.checksum(rig.state);
  });
}

void gather_records(int is_fixed) {
  constexpr std::size_t records = 25'000;
  const Rig rig;
  cl_mem table = rig.zeros(16 * records);
  std::vector<float> all(16 * records);
  rig.launch(rig.kernel("ramp", table), all.size());
  report([&] {
    if (is_fixed != 0) read(rig, table, all);
    for (std::size_t first = 0; first < all.size() && is_fixed == 0; first += 16)
      read(rig, table, std::span(all).subspan(first, 16), first, CL_FALSE);
    check(clFinish(rig.queue));
    return std::accumulate(all.begin(), all.end(), 0.0);
  });
}

void convergence(int is_fixed) {
  const Rig rig;
  cl_kernel sweep = rig.kernel("bump", rig.state);
  report([&] {
    float progress = 0;
    for (int turn = 1; progress < 8000; ++turn) {
      rig.launch(sweep, 4096, 256);
      if (is_fixed == 0 || turn % 20 == 0) read(rig, rig.state, {&progress, 1});
    }
    return progress;
  });
}

void lookup_table(int is_fixed) {
  const Rig rig;
  const std::vector<float> table(6'000'000, 3);
  cl_mem copy = rig.zeros(table.size());
  cl_kernel apply = rig.kernel("blend", rig.state, copy, 7);
  cl_kernel work = rig.kernel("churn", rig.state, rig.turns_for(0.5));
  report([&] {
    for (int frame = 0; frame < 120; ++frame) {
      if (is_fixed == 0 || frame == 0) write(rig, copy, table, 0, CL_FALSE);
      rig.launch(apply, rig.width);
      rig.launch(work, rig.width);
      check(clFinish(rig.queue));
    }
    return rig.checksum(rig.state);
  });
}

void bounce(int is_fixed) {
  const Rig rig;
  std::vector<float> between(3 << 20);
  cl_mem data = rig.zeros(between.size());
  cl_kernel stage = rig.kernel("churn", data, rig.turns_for(1));
  report([&] {
    for (int turn = 0; turn < 100; ++turn) {
      rig.launch(stage, rig.width);
      if (is_fixed != 0) continue;
      read(rig, data, between, 0, CL_FALSE);
      check(clFinish(rig.queue));
      write(rig, data, between, 0, CL_FALSE);
    }
    return rig.checksum(data);
  });
}

void scratch_buffer(int is_fixed) {
  constexpr std::size_t count = 12 << 20;
  const Rig rig;
  cl_kernel fill = rig.kernel("ramp");
  const int turns = rig.is_gpu ? 400 : 20;
  report([&] {
    double sum = 0;
    cl_mem scratch = nullptr;
    for (int turn = 0; turn < turns; ++turn) {
      if (scratch == nullptr)
        scratch = clCreateBuffer(rig.context, CL_MEM_READ_WRITE, count * sizeof(float), nullptr, nullptr);
      check(clSetKernelArg(fill, 0, sizeof(cl_mem), &scratch));
      rig.launch(fill, count, 256);
      sum += rig.checksum(scratch);
      if (is_fixed == 0) clReleaseMemObject(std::exchange(scratch, nullptr));
    }
    return sum;
  });
}

void build_per_call(int is_fixed) {
  const Rig rig;
  const int calls = rig.is_gpu ? 100 : 12;
  report([&] {
    for (int call = 0; call < calls; ++call) {
      cl_program program = is_fixed != 0 ? rig.program : rig.build(kernel_text);
      cl_kernel work = Rig::kernel_of(program, "churn", rig.state, rig.turns_for(2));
      rig.launch(work, rig.width);
      check(clFinish(rig.queue));
      clReleaseKernel(work);
      if (is_fixed == 0) clReleaseProgram(program);
    }
    return rig.checksum(rig.state);
  });
}

void sleepy_polling(int is_fixed) {
  const Rig rig;
  cl_kernel work = rig.kernel("churn", rig.state, rig.turns_for(2));
  report([&] {
    for (int turn = 0; turn < 50; ++turn) {
      cl_event done = nullptr;
      rig.launch(work, rig.width, 64, &done);
      clFlush(rig.queue);
      if (is_fixed != 0) check(clWaitForEvents(1, &done));
      for (cl_int status = is_fixed == 0 ? CL_QUEUED : CL_COMPLETE; status > CL_COMPLETE;) {
        std::this_thread::sleep_for(milliseconds(10));
        check(clGetEventInfo(done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr));
      }
      clReleaseEvent(done);
    }
    return rig.checksum(rig.state);
  });
}

double decode_next_batch(int batch) {
  double value = batch;
  for (int turn = 0; turn < 150'000; ++turn) value = std::sqrt(value + turn);
  return value;
}

void prepare_then_run(int is_fixed) {
  const Rig rig;
  cl_kernel work = rig.kernel("churn", rig.state, rig.turns_for(2));
  report([&] {
    double sum = 0;
    for (int batch = 0; batch < 150; ++batch) {
      rig.launch(work, rig.width);
      check(is_fixed != 0 ? clFlush(rig.queue) : clFinish(rig.queue));
      sum += decode_next_batch(batch);
      if (is_fixed != 0 && batch % 10 == 9) check(clFinish(rig.queue));
    }
    return sum + rig.checksum(rig.state);
  });
}

void needless_markers(int is_fixed) {
  const Rig rig;
  cl_kernel step = rig.kernel("bump", rig.state);
  report([&] {
    for (int turn = 0; turn < 3000; ++turn) {
      for (int stream = 0; stream < 24 && is_fixed == 0; ++stream) {
        cl_event mark = nullptr;
        check(clEnqueueMarkerWithWaitList(rig.queue, 0, nullptr, &mark));
        clReleaseEvent(mark);
      }
      rig.launch(step, 256);
    }
    return rig.checksum(rig.state);
  });
}

void launch_per_row(int is_fixed) {
  constexpr std::size_t rows = 8192;
  const Rig rig;
  cl_mem matrix = rig.zeros(rows * 64);
  cl_kernel step = rig.kernel("bump", matrix);
  report([&] {
    const std::size_t count = is_fixed != 0 ? rows * 64 : 64;
    const std::size_t local = 64;
    for (int sweep = 0; sweep < 5; ++sweep) {
      for (std::size_t first = 0; first < rows * 64; first += count)
        check(clEnqueueNDRangeKernel(rig.queue, step, 1, &first, &count, &local, 0, nullptr, nullptr));
    }
    return rig.checksum(matrix);
  });
}

/// The fix is pinned memory on a GPU, and a map of the buffer itself on a CPU.
void video_frames(int is_fixed) {
  constexpr std::size_t count = std::size_t{3840} * 2160;
  const Rig rig;
  cl_mem frame = rig.zeros(count);
  const auto map = [&](cl_mem buffer) {
    return static_cast<float*>(clEnqueueMapBuffer(rig.queue, buffer, CL_TRUE, CL_MAP_WRITE, 0,
                                                  count * sizeof(float), 0, nullptr, nullptr, nullptr));
  };
  std::vector<float> pageable(count);
  float* pixels = pageable.data();
  if (is_fixed != 0 && rig.is_gpu) {
    pixels = map(clCreateBuffer(rig.context, CL_MEM_ALLOC_HOST_PTR, count * sizeof(float), nullptr, nullptr));
    std::fill_n(pixels, count, 0);
  }
  cl_kernel sample = rig.kernel("blend", rig.state, frame, 1);
  cl_kernel work = rig.kernel("churn", rig.state, rig.turns_for(1));
  report([&] {
    const bool maps = is_fixed != 0 && !rig.is_gpu;
    for (int number = 0; number < 100; ++number) {
      if (maps) pixels = map(frame);
      pixels[number] = static_cast<float>(number);
      if (maps) check(clEnqueueUnmapMemObject(rig.queue, frame, pixels, 0, nullptr, nullptr));
      if (!maps) write(rig, frame, {pixels, count});
      rig.launch(sample, rig.width);
      rig.launch(work, rig.width);
    }
    return rig.checksum(rig.state);
  });
}

void healthy_long_kernels(int /*is_fixed*/) {
  const Rig rig;
  cl_kernel work = rig.kernel("churn", rig.state, rig.turns_for(8));
  report([&] {
    for (int turn = 0; turn < 60; ++turn) {
      rig.launch(work, rig.width);
      check(clFinish(rig.queue));
    }
    return rig.checksum(rig.state);
  });
}

void healthy_streaming(int /*is_fixed*/) {
  const Rig rig;
  std::vector<float> chunk(rig.width, 1);
  cl_kernel work = rig.kernel("churn", rig.state, rig.turns_for(6));
  report([&] {
    for (int turn = 0; turn < 80; ++turn) {
      chunk[turn] += 1;
      write(rig, rig.state, chunk);
      rig.launch(work, rig.width);
      read(rig, rig.state, chunk);
    }
    return chunk[0];
  });
}

void healthy_short_steps(int /*is_fixed*/) {
  const Rig rig;
  cl_kernel work = rig.kernel("churn", rig.state, rig.turns_for(0.1));
  report([&] {
    double sum = 0;
    for (int turn = 1; turn <= 4000; ++turn) {
      rig.launch(work, rig.width);
      if (turn % 200 == 0) sum += rig.checksum(rig.state);
    }
    return sum;
  });
}

}  // namespace
}  // namespace client

int main(int argc, char** argv) {
  using namespace client;
  return play(std::span(argv, argc), {{"time-steps", time_steps},
                                      {"two-stages", two_stages},
                                      {"image-rows", image_rows},
                                      {"gather-records", gather_records},
                                      {"convergence", convergence},
                                      {"lookup-table", lookup_table},
                                      {"bounce", bounce},
                                      {"scratch-buffer", scratch_buffer},
                                      {"build-per-call", build_per_call},
                                      {"sleepy-polling", sleepy_polling},
                                      {"prepare-then-run", prepare_then_run},
                                      {"needless-markers", needless_markers},
                                      {"launch-per-row", launch_per_row},
                                      {"video-frames", video_frames},
                                      {"long-kernels", healthy_long_kernels},
                                      {"streaming", healthy_streaming},
                                      {"short-steps", healthy_short_steps}});
}
