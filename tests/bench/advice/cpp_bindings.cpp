// Programs that use OpenCL's C++ bindings. Each has its fault for the argument 0, and the fix for 1.
#define CL_HPP_TARGET_OPENCL_VERSION 300
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>
#include <filesystem>
#include <fstream>
#include <thread>

#include "tests/bench/advice/rig.h"

namespace client {
namespace {

struct Objects : Rig {
  cl::Device device{id, true};
  cl::Context all{context, true};
  cl::CommandQueue commands{queue, true};
  cl::Program kernels{program, true};
  cl::Buffer values{state, true};

  [[nodiscard]] cl::Program compiled(const std::string& text, const char* options = "") const {
    return cl::Program(build(text.c_str(), options));
  }
};

using Series = cl::KernelFunctor<cl::Buffer, int, int>;
using Churn = cl::KernelFunctor<cl::Buffer, int>;

/// Runs `series` over that many values.
void run_series(Objects& rig, const cl::Program& program, int count, const cl::NDRange& global,
                const cl::NDRange& local, int share = 1) {
  const cl::Buffer data(rig.zeros(count));
  Series series(program, "series");
  report([&] {
    for (int turn = 0; turn < (rig.is_gpu ? 60 : 20); ++turn)
      series(cl::EnqueueArgs(rig.commands, global, local), data, count, share);
    return rig.checksum(data());
  });
}

void debug_build(int is_fixed) {
  Objects rig;
  const int count = rig.is_gpu ? 1 << 25 : 1 << 19;
  run_series(rig, rig.compiled(kernel_text, is_fixed != 0 ? "-DCHECKS=0" : "-DCHECKS=0 -cl-opt-disable"),
             count, count, 256);
}

void prime_count(int is_fixed) {
  Objects rig;
  const int count = rig.is_gpu ? 15'485'863 : 1'299'709;
  run_series(rig, rig.kernels, count, is_fixed != 0 ? (count + 255) / 256 * 256 : count, cl::NullRange);
}

void groups_of_one(int is_fixed) {
  Objects rig;
  const int count = rig.is_gpu ? 1 << 23 : 1 << 20;
  run_series(rig, rig.kernels, count, count, is_fixed != 0 ? 128 : 1);
}

void single_group(int is_fixed) {
  Objects rig;
  const int count = rig.is_gpu ? 1 << 22 : 1 << 21;
  const int items = is_fixed != 0 ? count / 16 : 256;
  run_series(rig, rig.kernels, count, items, 256, count / items);
}

/// The fix keeps each bin in a register.
void private_histogram(int is_fixed) {
  const std::string common =
      "kernel void churn(global float* x, int turns) { const int i = get_global_id(0);";
  Objects rig;
  Churn count(rig.compiled(common + (is_fixed != 0 ? R"(
    int hits = 0;
    for (int turn = 0; turn < turns; ++turn) hits += (turn * 37 + i) % 512 == turns % 512;
    x[i] = hits; })"
                                                   : R"(
    int bins[512] = {0};
    for (int turn = 0; turn < turns; ++turn) ++bins[(turn * 37 + i) % 512];
    x[i] = bins[turns % 512]; })")),
              "churn");
  report([&] {
    for (int turn = 0; turn < 40; ++turn)
      count(cl::EnqueueArgs(rig.commands, rig.width, 256), rig.values, 2000);
    return rig.checksum(rig.state);
  });
}

void times_last_kernel(int is_fixed) {
  Objects rig;
  cl::CommandQueue timed(rig.all, rig.device, CL_QUEUE_PROFILING_ENABLE);
  Churn churn(rig.kernels, "churn");
  const auto time_of = [](const cl::Event& event) {
    return event.getProfilingInfo<CL_PROFILING_COMMAND_END>() -
           event.getProfilingInfo<CL_PROFILING_COMMAND_START>();
  };
  report([&] {
    cl_ulong total = 0;
    for (int turn = 0; turn < 30; ++turn) {
      const cl::Event solve = churn(cl::EnqueueArgs(timed, rig.width, 64), rig.values, rig.turns_for(10));
      const cl::Event scale = churn(cl::EnqueueArgs(timed, rig.width, 64), rig.values, rig.turns_for(0.5));
      scale.wait();
      total += time_of(scale) + (is_fixed != 0 ? time_of(solve) : 0);
    }
    return total > 0 ? rig.checksum(rig.state) : 0;
  });
}

/// A constant that differs in each run gets it past the driver's cache. The fix keeps a binary in the current
/// folder.
void generated_source(int is_fixed) {
  const std::filesystem::path stored = "generated.bin";
  Objects rig;
  std::string text =
      "constant long stamp = " + std::to_string(std::chrono::steady_clock::now().time_since_epoch().count()) +
      ";";
  for (int number = 0; number < 150; ++number) {
    text += "float f" + std::to_string(number) + "(float x) { return sin(x) + pow(x, " +
            std::to_string(number) + ".5f); }";
    text += "kernel void k" + std::to_string(number) + "(global float* x) { x[0] = f" +
            std::to_string(number) + "(x[1]); }";
  }
  report([&] {
    cl::Program program;
    if (std::ifstream file(stored, std::ios::binary); file && is_fixed != 0) {
      program =
          cl::Program(rig.all, {rig.device}, cl::Program::Binaries{{std::istreambuf_iterator(file), {}}});
      program.build();
    } else {
      program = rig.compiled(text);
    }
    if (is_fixed != 0 && !std::filesystem::exists(stored)) {
      const std::vector<unsigned char> binary = program.getInfo<CL_PROGRAM_BINARIES>().at(0);
      std::ofstream(stored, std::ios::binary) << std::string(binary.begin(), binary.end());
    }
    Churn(rig.kernels, "churn")(cl::EnqueueArgs(rig.commands, rig.width, 64), rig.values, rig.turns_for(50));
    return rig.checksum(rig.state);
  });
}

void temporary_weights(int is_fixed) {
  Objects rig;
  std::vector<float> weights(2 << 20, 2);
  cl::KernelFunctor<cl::Buffer, cl::Buffer, int> blend(rig.kernels, "blend");
  Churn churn(rig.kernels, "churn");
  const auto upload = [&] {
    return cl::Buffer(rig.all, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, weights.size() * sizeof(float),
                      weights.data());
  };
  report([&] {
    const cl::Buffer kept = upload();
    for (int layer = 0; layer < 200; ++layer) {
      blend(cl::EnqueueArgs(rig.commands, rig.width, 64), rig.values, is_fixed != 0 ? kept : upload(), 1);
      churn(cl::EnqueueArgs(rig.commands, rig.width, 64), rig.values, rig.turns_for(0.6)).wait();
    }
    return rig.checksum(rig.state);
  });
}

void worker_thread(int is_fixed) {
  Objects rig;
  cl::Kernel step(rig.kernel("bump", rig.state));
  report([&] {
    std::thread([&] {
      for (int turn = 0; turn < 12'000; ++turn) {
        rig.commands.enqueueNDRangeKernel(step, cl::NullRange, 512, 64);
        if (is_fixed == 0) rig.commands.finish();
      }
    }).join();
    return rig.checksum(rig.state);
  });
}

void frame_limiter(int is_fixed) {
  Objects rig;
  Churn churn(rig.kernels, "churn");
  report([&] {
    for (int frame = 0; frame < 80; ++frame) {
      churn(cl::EnqueueArgs(rig.commands, rig.width, 64), rig.values, rig.turns_for(3)).wait();
      if (is_fixed == 0) std::this_thread::sleep_for(std::chrono::milliseconds(4));
    }
    return rig.checksum(rig.state);
  });
}

void healthy_two_queues(int /*is_fixed*/) {
  Objects rig;
  const cl::CommandQueue second(rig.all, rig.device);
  Churn churn(rig.kernels, "churn");
  std::vector<float> results(4096);
  report([&] {
    for (int turn = 0; turn < 100; ++turn) {
      const std::vector done{
          churn(cl::EnqueueArgs(rig.commands, rig.width, 64), rig.values, rig.turns_for(4))};
      rig.commands.flush();
      second.enqueueReadBuffer(rig.values, CL_TRUE, 0, results.size() * sizeof(float), results.data(), &done);
    }
    return results[0];
  });
}

}  // namespace
}  // namespace client

int main(int argc, char** argv) try {
  using namespace client;
  return play(std::span(argv, argc), {{"debug-build", debug_build},
                                      {"prime-count", prime_count},
                                      {"groups-of-one", groups_of_one},
                                      {"single-group", single_group},
                                      {"private-histogram", private_histogram},
                                      {"times-last-kernel", times_last_kernel},
                                      {"generated-source", generated_source},
                                      {"temporary-weights", temporary_weights},
                                      {"worker-thread", worker_thread},
                                      {"frame-limiter", frame_limiter},
                                      {"two-queues", healthy_two_queues}});
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
