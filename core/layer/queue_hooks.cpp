// Turns profiling on for the program's queues, and hides that from it.
#include <CL/cl_ext.h>

#include <utility>

#include "core/layer/altered_queues.h"
#include "core/layer/collector.h"
#include "core/layer/queries.h"
#include "core/model/device.h"

namespace cltare::layer {
namespace {

constexpr cl_command_queue_properties profiling = CL_QUEUE_PROFILING_ENABLE;

template <class Value>
Value device_query(cl_device_id device, cl_device_info what) {
  return query<Value>(below.clGetDeviceInfo, device, what);
}

std::string name_of(cl_device_id device) {
  return query_text(below.clGetDeviceInfo, device, CL_DEVICE_NAME);
}

std::uint32_t earlier_twins(cl_platform_id platform, cl_device_id device) {
  cl_uint count = 0;
  below.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
  std::vector<cl_device_id> all(count);
  below.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, all.data(), nullptr);
  const auto place = std::ranges::find(all, device);
  if (place == all.end()) return 0;
  return static_cast<std::uint32_t>(std::count_if(
      all.begin(), place, [&](cl_device_id other) { return name_of(other) == name_of(device); }));
}

void describe_queue(const TimedCall& call, cl_command_queue queue, cl_device_id device,
                    cl_command_queue_properties asked) {
  cl_device_id root = device;
  while (auto* parent = device_query<cl_device_id>(root, CL_DEVICE_PARENT_DEVICE)) root = parent;
  auto* platform = device_query<cl_platform_id>(device, CL_DEVICE_PLATFORM);
  const auto bits = device_query<cl_device_type>(device, CL_DEVICE_TYPE);
  const DeviceType type = type_from((bits & CL_DEVICE_TYPE_GPU) != 0, (bits & CL_DEVICE_TYPE_CPU) != 0);
  const ring::QueueFacts facts{
      handle_of(queue),
      root != device ? handle_of(device) : 0,
      device_query<size_t>(device, CL_DEVICE_PROFILING_TIMER_RESOLUTION),
      earlier_twins(platform, root),
      device_query<cl_uint>(device, CL_DEVICE_VENDOR_ID),
      device_query<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS),
      static_cast<std::uint8_t>(type),
      type == DeviceType::cpu || device_query<cl_bool>(device, CL_DEVICE_HOST_UNIFIED_MEMORY) != CL_FALSE,
      (asked & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0,
      (asked & profiling) != 0};
  ring::Body body;
  body.add(facts)
      .add_text(query_text(below.clGetPlatformInfo, platform, CL_PLATFORM_ICD_SUFFIX_KHR))
      .add_text(query_text(below.clGetPlatformInfo, platform, CL_PLATFORM_NAME))
      .add_text(name_of(root))
      .add_text(query_text(below.clGetDeviceInfo, device, CL_DRIVER_VERSION));
  call.write(ring::Type::queue, body.words());
}

/// `make` takes the call, and whether to add profiling. If that fails, the program gets the driver's answer
/// to its own request.
template <class Make>
cl_command_queue make_queue(ApiFunction function, cl_device_id device, cl_command_queue_properties bits,
                            PropertyList asked, Make make) {
  TimedCall call(function);
  bool is_altered = !control().is_calls_only && (bits & (profiling | CL_QUEUE_ON_DEVICE)) == 0;
  cl_command_queue queue = make(call, is_altered);
  if (queue == nullptr && std::exchange(is_altered, false)) queue = make(call, false);
  call.write();
  if (queue == nullptr) return nullptr;
  note_queue(queue, is_altered ? std::optional(std::move(asked)) : std::nullopt);
  describe_queue(call, queue, device, bits);
  collect_at_exit();
  return queue;
}

cl_command_queue create_queue(cl_context context, cl_device_id device, cl_command_queue_properties bits,
                              cl_int* code) {
  return make_queue(ApiFunction::clCreateCommandQueue, device, bits, {}, [&](TimedCall& call, bool adds) {
    return call.run(below.clCreateCommandQueue, context, device, adds ? bits | profiling : bits, code);
  });
}

cl_command_queue create_queue_with_list(cl_context context, cl_device_id device,
                                        const cl_queue_properties* list, cl_int* code) {
  PropertyList asked;
  PropertyList altered{CL_QUEUE_PROPERTIES, profiling};
  cl_command_queue_properties bits = 0;
  bool has_bits = false;
  for (const cl_queue_properties* pair = list; pair != nullptr && pair[0] != 0; pair += 2) {
    asked.insert(asked.end(), pair, pair + 2);
    if (pair[0] == CL_QUEUE_PROPERTIES && !std::exchange(has_bits, true)) {
      bits = pair[1];
    } else {
      altered.insert(altered.end(), pair, pair + 2);
    }
  }
  if (list != nullptr) asked.push_back(0);
  altered[1] |= bits;
  altered.push_back(0);
  return make_queue(ApiFunction::clCreateCommandQueueWithProperties, device, bits, std::move(asked),
                    [&](TimedCall& call, bool adds) {
                      return call.run(below.clCreateCommandQueueWithProperties, context, device,
                                      adds ? altered.data() : list, code);
                    });
}

cl_int queue_info_as_asked(cl_command_queue queue, cl_command_queue_info what, size_t room, void* value,
                           size_t* size) {
  const bool tells_properties = what == CL_QUEUE_PROPERTIES || what == CL_QUEUE_PROPERTIES_ARRAY;
  const auto asked = tells_properties ? properties_asked_for(queue) : std::nullopt;
  if (!asked || what == CL_QUEUE_PROPERTIES) {
    const cl_int result = below.clGetCommandQueueInfo(queue, what, room, value, size);
    if (asked && result == CL_SUCCESS && value != nullptr)
      *static_cast<cl_command_queue_properties*>(value) &= ~profiling;
    return result;
  }
  // A driver from before 3.0 must still refuse the question.
  size_t altered_bytes = 0;
  if (const cl_int refusal = below.clGetCommandQueueInfo(queue, what, 0, nullptr, &altered_bytes))
    return refusal;
  const size_t bytes = asked->size() * sizeof(cl_queue_properties);
  if (value != nullptr && room < bytes) return CL_INVALID_VALUE;
  if (value != nullptr) std::ranges::copy(*asked, static_cast<cl_queue_properties*>(value));
  if (size != nullptr) *size = bytes;
  return CL_SUCCESS;
}

cl_int stamp_as_asked(cl_event event, cl_profiling_info what, size_t room, void* value, size_t* size) {
  if (are_any_queues_altered() &&
      properties_asked_for(query<cl_command_queue>(below.clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE))) {
    return CL_PROFILING_INFO_NOT_AVAILABLE;
  }
  return below.clGetEventProfilingInfo(event, what, room, value, size);
}

template <ApiFunction Function, auto Answer, class... Arguments>
cl_int timed_query(Arguments... arguments) {
  TimedCall call(Function);
  const cl_int result = call.run(Answer, arguments...);
  call.write();
  return result;
}

template <auto Slot, ApiFunction Function>
cl_int on_queue(cl_command_queue queue) {
  if (Function == ApiFunction::clReleaseCommandQueue) collect_all();
  TimedCall call(Function, queue);
  const cl_int result = call.run(below.*Slot, queue);
  call.write();
  if (result != CL_SUCCESS) return result;
  if (Function == ApiFunction::clReleaseCommandQueue) note_reference(queue, -1);
  if (Function == ApiFunction::clFinish && call.journal() != nullptr)
    collect_after_wait(*call.journal(), queue, call.end());
  return result;
}

}  // namespace

void hook_queues() {
  layered.clCreateCommandQueue = create_queue;
  if (below.clCreateCommandQueueWithProperties != nullptr)
    layered.clCreateCommandQueueWithProperties = create_queue_with_list;
  layered.clGetCommandQueueInfo = timed_query<ApiFunction::clGetCommandQueueInfo, queue_info_as_asked>;
  layered.clGetEventProfilingInfo = timed_query<ApiFunction::clGetEventProfilingInfo, stamp_as_asked>;
  layered.clFlush = on_queue<CLTARE_SLOT(clFlush)>;
  layered.clFinish = on_queue<CLTARE_SLOT(clFinish)>;
  layered.clReleaseCommandQueue = on_queue<CLTARE_SLOT(clReleaseCommandQueue)>;
  hook<CLTARE_SLOT(clRetainCommandQueue)>([](auto& call, cl_int, cl_command_queue queue) {
    call.write();
    note_reference(queue, 1);
  });
}

}  // namespace cltare::layer
