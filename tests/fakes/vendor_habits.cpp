// What healthy drivers of other vendors do. FAULT_HABIT names one:
//
//   suspended        START and END are an hour ahead of QUEUED, as on AMD after the machine has slept
//   wrap             a clock of 36 bits, which wraps 300 ms after the first command
//   step             the clock steps by 5 ms at that time
//   two-clocks       another clock stamps transfers and maps, as in some of Intel's GPU drivers
//   bare-reads       reads have no timestamps
//   migrations       a migration has no START, and ends when someone asks, as on Intel's GPUs
//   no-profiling     a queue with profiling is refused, as by Rusticl on some devices
//   rusticl          its name, and a line on stderr for each question that would block there
//   queue-property   clSetCommandQueueProperty works, as on AMD
//   extensions       unified shared memory, a queue from an extension, and two functions that nobody knows
//   late-upload      the first launch takes 100 ms longer, as when NVIDIA's driver moves a buffer
#include "tests/fakes/vendor_habits.h"

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string_view>
#include <thread>

namespace {

cl_icd_dispatch next;
std::string_view habit;

template <class Value>
Value about_event(cl_event event, cl_event_info what) {
  Value value{};
  next.clGetEventInfo(event, what, sizeof value, &value, nullptr);
  return value;
}

void note_if_blocking(cl_event event) {
  if (habit == "rusticl" && about_event<cl_int>(event, CL_EVENT_COMMAND_EXECUTION_STATUS) > CL_COMPLETE)
    std::fputs("asked about a running command\n", stderr);
}

cl_int stamp_by_habit(cl_event event, cl_profiling_info which, size_t room, void* value, size_t* size) {
  note_if_blocking(event);
  if (const cl_int refusal = next.clGetEventProfilingInfo(event, which, room, value, size)) return refusal;
  auto& stamp = *static_cast<cl_ulong*>(value);
  static const cl_ulong turning_point = stamp + 300'000'000;
  const auto type = about_event<cl_command_type>(event, CL_EVENT_COMMAND_TYPE);
  if (habit == "suspended" && which >= CL_PROFILING_COMMAND_START) stamp += 3'600'000'000'000;
  if (habit == "wrap") stamp = (stamp - turning_point) % (cl_ulong{1} << 36);
  if (habit == "step" && stamp > turning_point) stamp += 5'000'000;
  if (habit == "two-clocks" && type != CL_COMMAND_NDRANGE_KERNEL) stamp += cl_ulong{1} << 50;
  if (habit == "bare-reads" && type == CL_COMMAND_READ_BUFFER) stamp = 0;
  if (habit == "migrations" && type == CL_COMMAND_MIGRATE_MEM_OBJECTS) {
    if (which == CL_PROFILING_COMMAND_START) stamp = 0;
    if (which == CL_PROFILING_COMMAND_END) stamp += 1'000'000'000;
  }
  return CL_SUCCESS;
}

void act_as_rusticl(cl_icd_dispatch& layered) {
  layered.clGetPlatformInfo = [](cl_platform_id platform, cl_platform_info what, size_t room, void* value,
                                 size_t* size) {
    if (what != CL_PLATFORM_NAME) return next.clGetPlatformInfo(platform, what, room, value, size);
    if (size != nullptr) *size = sizeof "rusticl";
    if (value != nullptr) std::memcpy(value, "rusticl", sizeof "rusticl");
    return CL_SUCCESS;
  };
  layered.clGetEventInfo = [](cl_event event, cl_event_info what, size_t room, void* value, size_t* size) {
    if (what == CL_EVENT_COMMAND_EXECUTION_STATUS) note_if_blocking(event);
    return next.clGetEventInfo(event, what, room, value, size);
  };
}

/// For a program with one queue. PoCL's own always profiles then, and this refuses the timestamps while that
/// is off.
void offer_queue_property(cl_icd_dispatch& layered) {
  static std::atomic<cl_command_queue_properties> current = 0;
  layered.clCreateCommandQueue = [](cl_context context, cl_device_id device, cl_command_queue_properties bits,
                                    cl_int* code) {
    current = bits;
    return next.clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, code);
  };
  layered.clSetCommandQueueProperty = [](cl_command_queue, cl_command_queue_properties bits, cl_bool enables,
                                         cl_command_queue_properties* old_bits) {
    const auto before = current.exchange(enables != CL_FALSE ? current | bits : current & ~bits);
    if (old_bits != nullptr) *old_bits = before;
    return CL_SUCCESS;
  };
  layered.clGetEventProfilingInfo = [](cl_event event, auto... rest) {
    return (current & CL_QUEUE_PROFILING_ENABLE) != 0 ? next.clGetEventProfilingInfo(event, rest...)
                                                      : CL_PROFILING_INFO_NOT_AVAILABLE;
  };
}

void* allocate_on_host(cl_context context, const void* /*properties*/, size_t bytes, cl_uint alignment,
                       cl_int* code) {
  if (code != nullptr) *code = CL_SUCCESS;
  return next.clSVMAlloc(context, CL_MEM_READ_WRITE, bytes, alignment);
}

void* allocate_on_device(cl_context context, cl_device_id /*device*/, const void* properties, size_t bytes,
                         cl_uint alignment, cl_int* code) {
  return allocate_on_host(context, properties, bytes, alignment, code);
}

void* find_function(cl_platform_id platform, const char* name) {
  const auto address = [](auto function) { return reinterpret_cast<void*>(function); };
  const std::map<std::string_view, void*> offered{
      {"clHostMemAllocINTEL", address(allocate_on_host)},
      {"clDeviceMemAllocINTEL", address(allocate_on_device)},
      {"clSetKernelArgMemPointerINTEL", address(next.clSetKernelArgSVMPointer)},
      {"clEnqueueMemcpyINTEL", address(next.clEnqueueSVMMemcpy)},
      {"clCreateCommandQueueWithPropertiesKHR", address(next.clCreateCommandQueueWithProperties)},
      {"clCreateCommandQueueACME", address(next.clCreateCommandQueue)},
      {"clEnqueueTaskACME", address(next.clEnqueueTask)}};
  const auto found = offered.find(name);
  return found != offered.end() ? found->second
                                : next.clGetExtensionFunctionAddressForPlatform(platform, name);
}

}  // namespace

void add_vendor_habit(cl_icd_dispatch& layered) {
  const char* chosen = std::getenv("FAULT_HABIT");
  if (chosen == nullptr) return;
  habit = chosen;
  next = layered;
  layered.clGetEventProfilingInfo = stamp_by_habit;
  if (habit == "rusticl") act_as_rusticl(layered);
  if (habit == "queue-property") offer_queue_property(layered);
  if (habit == "extensions") layered.clGetExtensionFunctionAddressForPlatform = find_function;
  if (habit == "no-profiling") {
    layered.clCreateCommandQueue = [](cl_context context, cl_device_id device,
                                      cl_command_queue_properties bits, cl_int* code) -> cl_command_queue {
      if ((bits & CL_QUEUE_PROFILING_ENABLE) == 0)
        return next.clCreateCommandQueue(context, device, bits, code);
      if (code != nullptr) *code = CL_INVALID_QUEUE_PROPERTIES;
      return nullptr;
    };
  }
  if (habit == "late-upload") {
    layered.clEnqueueNDRangeKernel = [](auto... arguments) {
      static std::atomic<bool> has_launched = false;
      if (!has_launched.exchange(true)) std::this_thread::sleep_for(std::chrono::milliseconds(100));
      return next.clEnqueueNDRangeKernel(arguments...);
    };
  }
}
