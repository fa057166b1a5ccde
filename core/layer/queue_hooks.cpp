// Turns profiling on for the program's queues, and hides that from it.
#include <CL/cl_ext.h>

#include <utility>

#include "core/layer/altered_queues.h"
#include "core/layer/collector.h"
#include "core/layer/fetched_functions.h"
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
  const std::vector<cl_device_id> all = devices_of(platform);
  const auto place = std::ranges::find(all, device);
  if (place == all.end()) return 0;
  return static_cast<std::uint32_t>(std::count_if(
      all.begin(), place, [&](cl_device_id other) { return name_of(other) == name_of(device); }));
}

[[gnu::noinline]] void describe_queue(const TimedCall& call, cl_command_queue queue, cl_device_id device,
                                      cl_command_queue_properties asked, bool refuses_profiling) {
  ++queues_made;
  cl_device_id root = device;
  while (auto* parent = device_query<cl_device_id>(root, CL_DEVICE_PARENT_DEVICE)) root = parent;
  auto* platform = device_query<cl_platform_id>(device, CL_DEVICE_PLATFORM);
  const auto bits = device_query<cl_device_type>(device, CL_DEVICE_TYPE);
  const DeviceType type = type_from((bits & CL_DEVICE_TYPE_GPU) != 0, (bits & CL_DEVICE_TYPE_CPU) != 0);
  const pool::QueueFacts facts{
      handle_of(queue),
      handle_of(device),
      root != device ? handle_of(device) : 0,
      device_query<size_t>(device, CL_DEVICE_PROFILING_TIMER_RESOLUTION),
      earlier_twins(platform, root),
      device_query<cl_uint>(device, CL_DEVICE_VENDOR_ID),
      device_query<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS),
      static_cast<std::uint8_t>(type),
      type == DeviceType::cpu || device_query<cl_bool>(device, CL_DEVICE_HOST_UNIFIED_MEMORY) != CL_FALSE,
      (asked & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0,
      (asked & profiling) != 0,
      refuses_profiling};
  const std::string platform_name = query_text(below.clGetPlatformInfo, platform, CL_PLATFORM_NAME);
  if (platform_name == rusticl_platform) never_ask_about_running_commands();
  call.write(pool::Type::queue, facts,
             query_text(below.clGetPlatformInfo, platform, CL_PLATFORM_ICD_SUFFIX_KHR), platform_name,
             name_of(root), query_text(below.clGetDeviceInfo, device, CL_DRIVER_VERSION));
}

/// `make` takes the call, and whether to add profiling. If that fails, the program gets the driver's answer
/// to its own request. With no `asked`, the queue stays as it is.
template <class Make>
cl_command_queue make_queue(ApiFunction function, cl_device_id device, cl_command_queue_properties bits,
                            std::optional<PropertyList> asked, Make make) {
  TimedCall call(function);
  if (control().is_calls_only || (bits & (profiling | CL_QUEUE_ON_DEVICE)) != 0) asked.reset();
  cl_command_queue queue = make(call, asked.has_value());
  const bool is_refused = queue == nullptr && asked;
  if (is_refused) queue = make(call, false);
  call.write();
  if (queue == nullptr) return nullptr;
  if (is_refused) asked.reset();
  without_throwing([&] { note_queue(queue, asked); });
  call.follow_with_questions([&] { describe_queue(call, queue, device, bits, is_refused); });
  collect_at_exit();
  return queue;
}

cl_command_queue create_queue(cl_context context, cl_device_id device, cl_command_queue_properties bits,
                              cl_int* code) {
  return make_queue(
      ApiFunction::clCreateCommandQueue, device, bits, PropertyList{}, [&](TimedCall& call, bool adds) {
        return call.run(below.clCreateCommandQueue, context, device, adds ? bits | profiling : bits, code);
      });
}

template <ApiFunction Function>
constexpr auto create_queue_with_list =
    [](auto real, cl_context context, cl_device_id device, const cl_queue_properties* list, cl_int* code) {
      std::optional<PropertyList> asked;
      PropertyList altered;
      cl_command_queue_properties bits = 0;
      without_throwing([&] {
        altered = {CL_QUEUE_PROPERTIES, profiling};
        bool has_bits = false;
        const cl_queue_properties* pair = list;
        for (; pair != nullptr && pair[0] != 0; pair += 2) {
          if (pair[0] == CL_QUEUE_PROPERTIES && !std::exchange(has_bits, true)) {
            altered[1] |= bits = pair[1];
          } else {
            altered.insert(altered.end(), pair, pair + 2);
          }
        }
        altered.push_back(0);
        asked.emplace(list, list != nullptr ? pair + 1 : list);
      });
      return make_queue(Function, device, bits, std::move(asked), [&](TimedCall& call, bool adds) {
        return call.run(real, context, device, adds ? altered.data() : list, code);
      });
    };

/// OpenCL 1.0's way of changing a queue, which AMD's driver still has. Profiling stays on, and only what the
/// program sees of it changes.
constexpr auto set_queue_property = [](auto real, cl_command_queue queue, cl_command_queue_properties bits,
                                       cl_bool enables, cl_command_queue_properties* old_bits) {
  TimedCall call(ApiFunction::clSetCommandQueueProperty, queue);
  const bool hides = enables == CL_FALSE && !control().is_calls_only;
  cl_command_queue_properties before = 0;
  const cl_int result = call.run(real, queue, hides ? bits & ~profiling : bits, enables, &before);
  call.write();
  if (result != CL_SUCCESS) return result;
  const cl_command_queue_properties seen_before = is_altered(queue) ? before & ~profiling : before;
  const cl_command_queue_properties seen = enables != CL_FALSE ? seen_before | bits : seen_before & ~bits;
  if (old_bits != nullptr) *old_bits = seen_before;
  without_throwing([&] {
    if (((seen ^ seen_before) & profiling) != 0)
      note_queue(queue, hides ? std::optional(PropertyList{}) : std::nullopt);
  });
  // The driver has finished the queue's commands for this, so it can go on as a new one.
  if (((seen ^ seen_before) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) {
    call.follow_with_questions([&] {
      describe_queue(call, queue, query<cl_device_id>(below.clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE),
                     seen, false);
    });
  }
  return result;
};

cl_int queue_info_as_asked(cl_command_queue queue, cl_command_queue_info what, size_t room, void* value,
                           size_t* size) {
  const bool tells_properties = what == CL_QUEUE_PROPERTIES || what == CL_QUEUE_PROPERTIES_ARRAY;
  const bool hides = tells_properties && is_altered(queue);
  if (!hides || what == CL_QUEUE_PROPERTIES) {
    const cl_int result = below.clGetCommandQueueInfo(queue, what, room, value, size);
    if (hides && result == CL_SUCCESS && value != nullptr)
      *static_cast<cl_command_queue_properties*>(value) &= ~profiling;
    return result;
  }
  // A driver from before 3.0 must still refuse the question.
  size_t altered_bytes = 0;
  if (const cl_int refusal = below.clGetCommandQueueInfo(queue, what, 0, nullptr, &altered_bytes))
    return refusal;
  const size_t bytes = copy_properties_asked_for(queue, value, room);
  if (value != nullptr && room < bytes) return CL_INVALID_VALUE;
  if (size != nullptr) *size = bytes;
  return CL_SUCCESS;
}

cl_int stamp_as_asked(cl_event event, cl_profiling_info what, size_t room, void* value, size_t* size) {
  if (are_any_queues_altered() &&
      is_altered(query<cl_command_queue>(below.clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE))) {
    return CL_PROFILING_INFO_NOT_AVAILABLE;
  }
  return below.clGetEventProfilingInfo(event, what, room, value, size);
}

cl_int read_queue_info(cl_command_queue queue, cl_uint what, size_t room, void* value, size_t* size) {
  TimedCall call(ApiFunction::clGetCommandQueueInfo);
  const cl_int result = call.run(queue_info_as_asked, queue, what, room, value, size);
  call.write_query(what);
  return result;
}

/// Says which timestamps the program reads itself.
cl_int read_timestamp(cl_event event, cl_profiling_info what, size_t room, void* value, size_t* size) {
  TimedCall call(ApiFunction::clGetEventProfilingInfo);
  const cl_int result = call.run(stamp_as_asked, event, what, room, value, size);
  if (result == CL_SUCCESS) {
    write_handles(call, pool::Type::timestamp_read, handle_of(event),
                  std::uint64_t{what - CL_PROFILING_COMMAND_QUEUED});
  } else {
    call.write_query(what);
  }
  // A program can wait by asking.
  if (call.journal() != nullptr) call.journal()->digests().note_wait(nullptr, {});
  return result;
}

template <class Place>
void hook_on_queue() {
  Place::install([](auto real, cl_command_queue queue) {
    using enum ApiFunction;
    if (Place::function == clReleaseCommandQueue) collect_before_release(queue);
    TimedCall call(Place::function, queue);
    const cl_int result = call.run(real, queue);
    call.write();
    if (result != CL_SUCCESS) return result;
    if (Place::function == clRetainCommandQueue) note_reference(queue, 1);
    if (Place::function == clReleaseCommandQueue) note_reference(queue, -1);
    // Some drivers wait for a queue that is released.
    if (Place::function == clReleaseCommandQueue && call.journal() != nullptr)
      call.journal()->digests().note_wait(nullptr, {});
    if (Place::function == clFinish)
      call.follow_with(LayerWork::commands, [&] { collect_after_wait(*call.journal(), queue, call.end()); });
    return result;
  });
}

}  // namespace

void hook_queues() {
  layered.clCreateCommandQueue = create_queue;
  CLTARE_SLOT(clCreateCommandQueueWithProperties)::install(
      create_queue_with_list<ApiFunction::clCreateCommandQueueWithProperties>);
  using CreateWithList = cl_command_queue(cl_context, cl_device_id, const cl_queue_properties*, cl_int*);
  CLTARE_FETCHED(clCreateCommandQueueWithPropertiesKHR, CreateWithList)::install(
      create_queue_with_list<ApiFunction::clCreateCommandQueueWithPropertiesKHR>);
  CLTARE_SLOT(clSetCommandQueueProperty)::install(set_queue_property);
  layered.clGetCommandQueueInfo = read_queue_info;
  layered.clGetEventProfilingInfo = read_timestamp;
  hook_on_queue<CLTARE_SLOT(clFlush)>();
  hook_on_queue<CLTARE_SLOT(clFinish)>();
  hook_on_queue<CLTARE_SLOT(clRetainCommandQueue)>();
  hook_on_queue<CLTARE_SLOT(clReleaseCommandQueue)>();
}

}  // namespace cltare::layer
