// What the examples in C may use. The test appends a function for each side of each, and run_all().
// A side's result is a checksum of the buffers b and c, and of all that it gave to use().
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <assert.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static void check(bool is_good, const char* function, const char* file, int line) {
  if (is_good) return;
  fprintf(stderr, "%s:%d: %s failed\n", file, line, function);
  exit(1);
}

// The examples leave out their checks of errors, so these add them. The test fails if a function is missing.
#define CHECKED(function, ...) check(function(__VA_ARGS__) == CL_SUCCESS, #function, __FILE__, __LINE__)
#define MADE(function, ...)                     \
  ({                                            \
    void* made = function(__VA_ARGS__);         \
    check(made, #function, __FILE__, __LINE__); \
    made;                                       \
  })
#define clGetDeviceIDs(...)                                    \
  ({                                                           \
    cl_int code = clGetDeviceIDs(__VA_ARGS__);                 \
    assert(code == CL_SUCCESS || code == CL_DEVICE_NOT_FOUND); \
  })
#define clBuildProgram(...) CHECKED(clBuildProgram, __VA_ARGS__)
#define clEnqueueCopyBuffer(...) CHECKED(clEnqueueCopyBuffer, __VA_ARGS__)
#define clEnqueueMarkerWithWaitList(...) CHECKED(clEnqueueMarkerWithWaitList, __VA_ARGS__)
#define clEnqueueNDRangeKernel(...) CHECKED(clEnqueueNDRangeKernel, __VA_ARGS__)
#define clEnqueueReadBuffer(...) CHECKED(clEnqueueReadBuffer, __VA_ARGS__)
#define clEnqueueUnmapMemObject(...) CHECKED(clEnqueueUnmapMemObject, __VA_ARGS__)
#define clEnqueueWriteBuffer(...) CHECKED(clEnqueueWriteBuffer, __VA_ARGS__)
#define clFinish(...) CHECKED(clFinish, __VA_ARGS__)
#define clFlush(...) CHECKED(clFlush, __VA_ARGS__)
#define clGetEventInfo(...) CHECKED(clGetEventInfo, __VA_ARGS__)
#define clGetEventProfilingInfo(...) CHECKED(clGetEventProfilingInfo, __VA_ARGS__)
#define clGetPlatformIDs(...) CHECKED(clGetPlatformIDs, __VA_ARGS__)
#define clGetProgramInfo(...) CHECKED(clGetProgramInfo, __VA_ARGS__)
#define clReleaseKernel(...) CHECKED(clReleaseKernel, __VA_ARGS__)
#define clReleaseMemObject(...) CHECKED(clReleaseMemObject, __VA_ARGS__)
#define clReleaseProgram(...) CHECKED(clReleaseProgram, __VA_ARGS__)
#define clSetKernelArg(...) CHECKED(clSetKernelArg, __VA_ARGS__)
#define clWaitForEvents(...) CHECKED(clWaitForEvents, __VA_ARGS__)
#define clCreateBuffer(...) MADE(clCreateBuffer, __VA_ARGS__)
#define clCreateCommandQueue(...) MADE(clCreateCommandQueue, __VA_ARGS__)
#define clCreateContext(...) MADE(clCreateContext, __VA_ARGS__)
#define clCreateKernel(...) MADE(clCreateKernel, __VA_ARGS__)
#define clCreateProgramWithBinary(...) MADE(clCreateProgramWithBinary, __VA_ARGS__)
#define clCreateProgramWithSource(...) MADE(clCreateProgramWithSource, __VA_ARGS__)
#define clEnqueueMapBuffer(...) MADE(clEnqueueMapBuffer, __VA_ARGS__)

// n is not a multiple of the examples' groups.
static const size_t rows = 10, columns = 100, n = 1000, size = 1000 * sizeof(float);
static const int steps = 3;
static const char* source = "kernel void update(global float* x) { x[get_global_id(0)] += 1; }";
static cl_platform_id platform;
static cl_device_id device;
static cl_context context;
static cl_command_queue q;
static cl_program program;  // It is built from kernels.cl.
static cl_kernel k;
static cl_mem b, c;
static float host[1000];
static size_t i;
static unsigned checksum;
static unsigned char* saved;
static size_t saved_length;

static void use(const float* values) {
  for (size_t byte = 0; byte < size; byte++) checksum = checksum * 31 + ((const unsigned char*)values)[byte];
}

static void count_from(float first, float* values, size_t count) {
  for (size_t index = 0; index < count; index++) values[index] = first + index;
}

static void fill(float* values) {
  count_from(4000, values, n);
}

static void fill_row(float* row, size_t number) {
  count_from(5000 + 7 * number, row, columns);
}

static void prepare_next_batch(void) {
  fill(host);
  use(host);
}

static cl_mem new_buffer(void) {
  return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, host, NULL);
}

static cl_program built(const char* text) {
  cl_program p = clCreateProgramWithSource(context, 1, &text, NULL, NULL);
  clBuildProgram(p, 0, NULL, "", NULL, NULL);
  return p;
}

// Its first argument is b, and its second is c if it takes two buffers.
static cl_kernel kernel_of(cl_program p, const char* name, int buffers) {
  cl_kernel kernel = clCreateKernel(p, name, NULL);
  for (int index = 0; index < buffers; index++) clSetKernelArg(kernel, index, sizeof b, index == 0 ? &b : &c);
  return kernel;
}

static cl_event launch(cl_kernel kernel) {
  cl_event event;
  clEnqueueNDRangeKernel(q, kernel, 1, NULL, &n, NULL, 0, NULL, &event);
  return event;
}

static void run_kernel_of(cl_program p) {
  launch(kernel_of(p, "update", 1));
}

static void process(cl_mem input) {
  cl_kernel add = kernel_of(program, "scale_add", 1);
  clSetKernelArg(add, 1, sizeof input, &input);
  launch(add);
}

static void run_step(cl_mem scratch) {
  clEnqueueCopyBuffer(q, b, scratch, 0, 0, size, 0, NULL, NULL);
  process(scratch);
}

static cl_event run_all_steps(void) {
  for (int step = 1; step < steps; step++) launch(k);
  return launch(k);
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

static double duration_of(cl_event event) {
  cl_ulong start, end;
  clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL);
  clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
  return (end - start) * 1e-9;
}

static void save_binary(cl_program p) {
  assert(!saved);
  clGetProgramInfo(p, CL_PROGRAM_BINARY_SIZES, sizeof saved_length, &saved_length, NULL);
  saved = malloc(saved_length);
  clGetProgramInfo(p, CL_PROGRAM_BINARIES, sizeof saved, &saved, NULL);
}

static bool load_binary(const unsigned char** binary, size_t* length) {
  *binary = saved;
  *length = saved_length;
  return saved;
}

static void run(const char* name, void side(void)) {
  count_from(1, host, n);
  b = new_buffer();
  count_from(2000, host, n);
  c = new_buffer();
  count_from(3000, host, n);
  k = kernel_of(program, "update", 1);
  checksum = 0;
  side();
  for (int index = 0; index < 2; index++) {
    clEnqueueReadBuffer(q, index == 0 ? b : c, CL_TRUE, 0, size, host, 0, NULL, NULL);
    use(host);
  }
  printf("%s %u\n", name, checksum);
}

static void run_all(void);

// The argument is the text of kernels.cl.
int main(int count, char** arguments) {
  assert(count == 2);
  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  q = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, NULL);
  program = built(arguments[1]);
  run_all();
}
