// Launches of each kind that a capture must cover or refuse. Each prints a checksum of its result.
#include <array>
#include <atomic>
#include <cstring>
#include <fstream>
#include <numeric>
#include <sstream>
#include <thread>

#include "tests/clients/device.h"

namespace client {
namespace {

constexpr const char* kernels = R"(
typedef struct { int shift; float scale; } Settings;
typedef float real;
kernel void mixed(global real* out, global const real* in, local real* tile, Settings settings, float4 weights,
                  uchar flag, global int* absent) {
  tile[get_local_id(0)] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] += tile[get_local_size(0) - 1 - get_local_id(0)] * settings.scale + settings.shift +
                           weights.w + flag + (absent ? 1 : 0);
}
kernel void ids(global uint* out) {
  const size_t x = get_global_id(0) - get_global_offset(0), y = get_global_id(1) - get_global_offset(1);
  uint mix = 0;
  // PoCL 7.1 can't link these with a dimension that is not a constant.
#define MIX(f) mix = ((mix * 31 + f(0)) * 31 + f(1)) * 31 + f(2)
  MIX(get_global_id), MIX(get_group_id), MIX(get_num_groups);
  MIX(get_global_size), MIX(get_local_id), MIX(get_local_size);
  out[y * get_global_size(0) + x] = mix;
}
kernel void add(global float* to, global const float* from) { to[get_global_id(0)] += from[get_global_id(0)]; }
kernel void overlap(global float* part, global float* whole, global float* apart) {
  const int i = get_global_id(0);
  part[i] += 1;
  whole[i + 1024] *= 2;
  apart[i] = part[i];
}
kernel void square(global float* to, global const float* from) {
  to[get_global_id(0)] = from[get_global_id(0)] * from[get_global_id(0)] / 3;
}
kernel void square_inside(global float* to, global const float* from) {
  const int i = get_global_id(0);
  if (i % 64 != 0) to[i] = from[i] * from[i];
}
kernel void by_columns(global float* to, global const float* from) {
  const int at = get_global_id(0) * get_global_size(1) + get_global_id(1);
  to[at] += from[at];
}
kernel void histogram(global int* counts, global const float* from) {
  atomic_inc(&counts[(int)from[get_global_id(0)] % 8]);
}
kernel void follow(global ulong* links) { *(global float*)links[0] += 1; }
#ifdef __IMAGE_SUPPORT__
kernel void shift(write_only image2d_t to, read_only image2d_t from, sampler_t sampler) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(to, at, read_imagef(from, sampler, at + (int2)(3, 1)));
}
#endif
)";
constexpr std::size_t count = 4096;
constexpr std::size_t bytes = count * sizeof(float);

struct Stage {
  explicit Stage(cl_command_queue_properties properties = 0, const char* text = kernels,
                 const char* options = "")
      : id(all_devices().front()),
        context(clCreateContext(nullptr, 1, &id, nullptr, nullptr, nullptr)),
        queue(clCreateCommandQueue(context, id, properties, nullptr)),
        program(from_source(text)) {
    check(clBuildProgram(program, 0, nullptr, options, nullptr, nullptr));
  }

  [[nodiscard]] cl_program from_source(const char* text) const {
    return clCreateProgramWithSource(context, 1, &text, nullptr, nullptr);
  }

  /// It holds 0, 1, 2 and so on.
  [[nodiscard]] cl_mem numbers(std::size_t length = count, cl_mem_flags flags = 0) const {
    std::vector<float> values(length);
    std::iota(values.begin(), values.end(), 0.0F);
    return clCreateBuffer(context, flags | CL_MEM_COPY_HOST_PTR, length * sizeof(float), values.data(),
                          nullptr);
  }

  template <class... Values>
  cl_kernel kernel(const char* name, const Values&... values) const {
    cl_kernel made = clCreateKernel(program, name, nullptr);
    [[maybe_unused]] cl_uint index = 0;
    (check(clSetKernelArg(made, index++, sizeof(Values), &values)),
     ...);  // NOLINT(bugprone-sizeof-expression)
    return made;
  }

  void launch(cl_kernel what, std::vector<std::size_t> global = {count}, std::vector<std::size_t> local = {},
              const std::size_t* offset = nullptr, cl_event after = nullptr) const {
    check(clEnqueueNDRangeKernel(queue, what, static_cast<cl_uint>(global.size()), offset, global.data(),
                                 local.empty() ? nullptr : local.data(), after != nullptr ? 1 : 0,
                                 after != nullptr ? &after : nullptr, nullptr));
  }

  void print(cl_mem memory) const {
    std::vector<std::uint32_t> words(count);
    check(clFinish(queue));
    check(clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, bytes, words.data(), 0, nullptr, nullptr));
    std::printf("%u\n", std::accumulate(words.begin(), words.end(), 0U,
                                        [](auto sum, auto word) { return sum * 31 + word; }));
  }

  /// Launches the kernel of that name on two buffers.
  void run(const char* name, int launches = 1, std::size_t length = count) const {
    cl_mem to = numbers(length);
    cl_kernel what = kernel(name, to, numbers(length));
    for (int done = 0; done < std::max(launches, 1); ++done) launch(what, {length});
    print(to);
  }

  cl_device_id id;
  cl_context context;
  cl_command_queue queue;
  cl_program program;
};

/// Launches that kernel on an output of zeros.
void run_on_zeros(const char* name) {
  const Stage stage;
  std::vector<cl_int> zeros(count);
  cl_mem to = clCreateBuffer(stage.context, CL_MEM_COPY_HOST_PTR, bytes, zeros.data(), nullptr);
  stage.launch(stage.kernel(name, to, stage.numbers()), {count});
  stage.print(to);
}

void mixed(int /*unused*/) {
  const Stage stage;
  std::vector<float> own(count, 2);
  cl_mem out = clCreateBuffer(stage.context, CL_MEM_USE_HOST_PTR, bytes, own.data(), nullptr);
  cl_kernel kernel = stage.kernel("mixed", out, stage.numbers(count, CL_MEM_HOST_NO_ACCESS));
  const struct {
    int shift;
    float scale;
  } settings{3, 0.5F};
  const cl_float4 weights{{1, 2, 3, 4}};
  const cl_uchar flag = 7;
  check(clSetKernelArg(kernel, 2, 64 * sizeof(float), nullptr));
  check(clSetKernelArg(kernel, 3, sizeof settings, &settings));
  check(clSetKernelArg(kernel, 4, sizeof weights, &weights));
  check(clSetKernelArg(kernel, 5, sizeof flag, &flag));
  check(clSetKernelArg(kernel, 6, sizeof(cl_mem), nullptr));
  for (int done = 0; done < 3; ++done) stage.launch(kernel, {count}, {64});
  stage.print(out);
}

void ids(int /*unused*/) {
  const Stage stage;
  cl_mem out = stage.numbers();
  const std::array<std::size_t, 2> offset{5, 3};
  stage.launch(stage.kernel("ids", out), {32, 128}, {8, 2}, offset.data());
  stage.print(out);
}

void overlap(int /*unused*/) {
  const Stage stage;
  cl_mem parent = stage.numbers(4 * count);
  const auto part = [&](std::size_t first, std::size_t length) {
    const cl_buffer_region region{first * sizeof(float), length * sizeof(float)};
    return clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr);
  };
  stage.launch(stage.kernel("overlap", part(2048, 1024), part(1024, 2048), part(8192, 1024)), {1024});
  stage.print(parent);
}

void images(int /*unused*/) {
  const Stage stage;
  std::vector<float> pixels(count);
  std::iota(pixels.begin(), pixels.end(), 0.0F);
  const cl_image_format format{CL_RGBA, CL_FLOAT};
  const cl_image_desc sides{CL_MEM_OBJECT_IMAGE2D, 16, 64};
  const auto image = [&](cl_mem_flags flags) {
    return clCreateImage(stage.context, flags | CL_MEM_COPY_HOST_PTR, &format, &sides, pixels.data(),
                         nullptr);
  };
  cl_mem to = image(CL_MEM_WRITE_ONLY);
  cl_sampler sampler =
      clCreateSampler(stage.context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST, nullptr);
  stage.launch(stage.kernel("shift", to, image(CL_MEM_READ_ONLY), sampler), {16, 64});
  cl_mem out = stage.numbers();
  const std::array<std::size_t, 3> origin{};
  const std::array<std::size_t, 3> region{16, 64, 1};
  check(
      clEnqueueCopyImageToBuffer(stage.queue, to, out, origin.data(), region.data(), 0, 0, nullptr, nullptr));
  stage.print(out);
}

void linked(int /*unused*/) {
  Stage stage;
  cl_program header = stage.from_source("float twice(float x);");
  const char* name = "twice.h";
  const std::array parts{
      stage.from_source("#include \"twice.h\"\nkernel void add(global float* to, global float* from) {\n"
                        "  to[get_global_id(0)] = twice(from[get_global_id(0)]) + EXTRA;\n}"),
      stage.from_source("float twice(float x) { return 2 * x; }")};
  for (cl_program part : parts)
    check(clCompileProgram(part, 0, nullptr, "-D EXTRA=5", 1, &header, &name, nullptr, nullptr));
  stage.program = clLinkProgram(stage.context, 0, nullptr, "", 2, parts.data(), nullptr, nullptr, nullptr);
  stage.run("add");
}

/// The working folder must have headers/step.h.
void included(int /*unused*/) {
  Stage(0,
        "#include \"step.h\"\nkernel void add(global float* to, global float* from) { to[get_global_id(0)] "
        "+= STEP; }",
        "-I headers")
      .run("add");
}

/// Launches the kernel `work` of work.cl on two buffers, in groups of 64.
void from_file(int items) {
  std::ostringstream source;
  source << std::ifstream("work.cl").rdbuf();
  const Stage stage(0, source.str().c_str(), "-I headers -DTHREE=3");
  const std::size_t length = items > 0 ? items : count;
  cl_mem to = stage.numbers(length);
  stage.launch(stage.kernel("work", to, stage.numbers(16 * length)), {length}, {64});
  stage.print(to);
}

void binary(int /*unused*/) {
  Stage stage;
  std::size_t size = 0;
  check(clGetProgramInfo(stage.program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr));
  std::vector<unsigned char> code(size);
  const unsigned char* start = code.data();
  check(clGetProgramInfo(stage.program, CL_PROGRAM_BINARIES, sizeof start, static_cast<void*>(&start),
                         nullptr));
  stage.program = clCreateProgramWithBinary(stage.context, 1, &stage.id, &size, &start, nullptr, nullptr);
  check(clBuildProgram(stage.program, 0, nullptr, "", nullptr, nullptr));
  stage.run("add");
}

void out_of_order(int /*unused*/) {
  const Stage stage(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_mem to = stage.numbers();
  cl_mem from = stage.numbers();
  const float nine = 9;
  cl_event filled = nullptr;
  check(clEnqueueFillBuffer(clCreateCommandQueue(stage.context, stage.id, 0, nullptr), from, &nine,
                            sizeof nine, 0, bytes, 0, nullptr, &filled));
  stage.launch(stage.kernel("add", to, from), {count}, {}, nullptr, filled);
  stage.print(to);
}

/// All change one buffer, through one queue.
void threads(int /*unused*/) {
  const Stage stage;
  cl_mem to = stage.numbers();
  cl_mem from = stage.numbers();
  std::vector<std::jthread> all;
  all.reserve(3);
  for (int thread = 0; thread < 3; ++thread) {
    all.emplace_back([&, kernel = stage.kernel("add", to, from)] {
      for (int done = 0; done < 100; ++done) {
        stage.launch(kernel);
        check(clFinish(stage.queue));
      }
    });
  }
  all.clear();
  stage.print(to);
}

void user_event(int /*unused*/) {
  const Stage stage;
  cl_mem to = stage.numbers();
  cl_event go = clCreateUserEvent(stage.context, nullptr);
  stage.launch(stage.kernel("add", to, stage.numbers()), {count}, {}, nullptr, go);
  check(clSetUserEventStatus(go, CL_COMPLETE));
  stage.print(to);
}

void callback(int /*unused*/) {
  static const Stage stage;
  static std::atomic<bool> has_launched = false;
  cl_mem to = stage.numbers();
  cl_event ready = clCreateUserEvent(stage.context, nullptr);
  const auto launch = [](cl_event /*event*/, cl_int /*status*/, void* kernel) {
    stage.launch(static_cast<cl_kernel>(kernel));
    has_launched = true;
  };
  check(clSetEventCallback(ready, CL_COMPLETE, launch, stage.kernel("add", to, stage.numbers())));
  check(clSetUserEventStatus(ready, CL_COMPLETE));
  while (!has_launched) std::this_thread::yield();
  stage.print(to);
}

void shared_memory(int has_pointers) {
  const Stage stage;
  auto* values = static_cast<float*>(clSVMAlloc(stage.context, CL_MEM_READ_WRITE, 2 * bytes, 0));
  std::vector<float> own(2 * count, 3);
  if (has_pointers != 0) {
    const float* link = values + count;
    std::memcpy(own.data(), static_cast<const void*>(&link), sizeof link);
  }
  check(clEnqueueSVMMemcpy(stage.queue, CL_TRUE, values, own.data(), 2 * bytes, 0, nullptr, nullptr));
  cl_kernel kernel = stage.kernel(has_pointers != 0 ? "follow" : "add");
  check(clSetKernelArgSVMPointer(kernel, 0, values));
  if (has_pointers == 0) check(clSetKernelArgSVMPointer(kernel, 1, values + count));
  stage.launch(kernel, {has_pointers != 0 ? 1 : count});
  check(clEnqueueSVMMemcpy(stage.queue, CL_TRUE, own.data(), values, 2 * bytes, 0, nullptr, nullptr));
  std::printf("%g\n", static_cast<double>(own[5] + own[count]));
}

void by_columns(int launches) {
  const Stage stage;
  constexpr std::size_t side = 2048;
  cl_mem to = stage.numbers(side * side);
  cl_kernel kernel = stage.kernel("by_columns", to, stage.numbers(side * side));
  for (int done = 0; done < std::max(launches, 1); ++done) stage.launch(kernel, {side, side}, {256, 1});
  stage.print(to);
}

}  // namespace
}  // namespace client

int main(int argc, char** argv) {
  using namespace client;
  return play(std::span(argv, argc),
              {{"mixed", mixed},
               {"ids", ids},
               {"overlap", overlap},
               {"images", images},
               {"linked", linked},
               {"included", included},
               {"from-file", from_file},
               {"binary", binary},
               {"out-of-order", out_of_order},
               {"threads", threads},
               {"user-event", user_event},
               {"callback", callback},
               {"shared-memory", shared_memory},
               {"by-columns", by_columns},
               {"oblong",
                [](int /*unused*/) {
                  const Stage stage;
                  stage.launch(stage.kernel("by_columns", stage.numbers(), stage.numbers()), {32, 128},
                               {8, 1});
                  check(clFinish(stage.queue));
                }},
               {"add", [](int mib) { Stage().run("add", 1, mib > 0 ? std::size_t{1} * mib << 18 : count); }},
               {"square", [](int launches) { Stage().run("square", launches); }},
               {"square-inside", [](int launches) { Stage().run("square_inside", launches); }},
               {"square-on-zeros", [](int /*unused*/) { run_on_zeros("square"); }},
               {"histogram", [](int /*unused*/) { run_on_zeros("histogram"); }}});
}
