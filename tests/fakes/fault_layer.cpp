// An OpenCL layer that makes a real driver slow, broken or different, as these variables say:
//
//   FAULT_CALL, FAULT_ACTION   what a call does first: crash, hang, an error code, or a delay in ms
//   FAULT_FROM                 the first of that call's uses to be affected, from 0
//   FAULT_KERNEL_MS            keeps the device busy for longer in each launch
//   FAULT_KERNEL_GROWTH_MS     the same, by this much more with each launch
//   FAULT_IDLE_FROM            how many launches, at least 1, run before the rest become markers
//   FAULT_SPILLS               the bytes of private memory that a kernel reports
//   FAULT_NO_BUILD             a build fails
//   FAULT_BUILT_WITH           limits those five to programs with this text in their build options
//   FAULT_LOSE_WRITES          a write moves only its first byte
//   FAULT_LAZY                 a launch is held back until a clFlush or clFinish, as on a GPU
//   FAULT_SPIN                 clFinish spins
//   FAULT_STAMPS               zero, constant, reversed, wrapped, microseconds, ticks, drifting, overlapping
//                              or refused; or bare-maps, for none on maps and unmaps, as on NVIDIA
//   FAULT_HABIT                see vendor_habits.cpp
//   FAULT_TYPE                 gpu, for one with memory of its own, or cpu
//   FAULT_CAPABILITY           makes it NVIDIA's, of this compute capability, with tensor cores: 80 or 90
//   FAULT_NAME, FAULT_UNITS, FAULT_GROUP, FAULT_KERNEL_GROUP, FAULT_LANES, FAULT_NO_F64   what it reports
#include <CL/cl_ext.h>
#include <CL/cl_layer.h>
#include <sys/resource.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <tuple>
#include <utility>

#include "tests/fakes/tensor_cores.h"
#include "tests/fakes/vendor_habits.h"

namespace {

cl_icd_dispatch real;
cl_icd_dispatch layered;

std::string setting(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

int number(const char* name) {
  return static_cast<int>(std::strtol(setting(name).c_str(), nullptr, 10));
}

void sleep_ms(int time) {
  std::this_thread::sleep_for(std::chrono::milliseconds(time));
}

/// The error code to return instead of making the call, or 0.
cl_int act() {
  static std::atomic<int> uses = 0;
  if (uses++ < number("FAULT_FROM")) return CL_SUCCESS;
  const rlimit no_core_file{};
  setrlimit(RLIMIT_CORE, &no_core_file);
  // As a real fault would, it comes again after LLVM's handler has returned.
  while (setting("FAULT_ACTION") == "crash") std::raise(SIGSEGV);
  const int value = setting("FAULT_ACTION") == "hang" ? 600'000 : number("FAULT_ACTION");
  if (value > 0) sleep_ms(value);
  return std::min(value, 0);
}

template <auto Slot, class Result, class... Arguments>
void hook(Result (*current)(Arguments...)) {
  static const auto next = current;
  layered.*Slot = [](Arguments... arguments) -> Result {
    const cl_int error = act();
    if (error == CL_SUCCESS) return next(arguments...);
    if constexpr (std::is_pointer_v<Result>) {
      *std::get<sizeof...(arguments) - 1>(std::tuple(arguments...)) = error;
      return nullptr;
    } else {
      return error;
    }
  };
}

#define HOOK(name) \
  if (setting("FAULT_CALL") == #name) hook<&cl_icd_dispatch::name>(layered.name)

// A launch is lengthened by a sleeping native kernel behind it, whose END stands in for its own.
std::mutex tails_mutex;
std::map<cl_event, cl_event> tails;

bool is_spared(cl_kernel kernel) {
  if (setting("FAULT_BUILT_WITH").empty()) return false;
  cl_program program = nullptr;
  cl_device_id device = nullptr;
  std::string options(1024, '\0');
  real.clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, nullptr);
  real.clGetProgramInfo(program, CL_PROGRAM_DEVICES, sizeof(cl_device_id), &device, nullptr);
  real.clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_OPTIONS, options.size(), options.data(),
                             nullptr);
  return options.find(setting("FAULT_BUILT_WITH")) == std::string::npos;
}

cl_int refuse_build(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                    void (*notify)(cl_program, void*), void* data) {
  const bool is_refused = std::string(options).find(setting("FAULT_BUILT_WITH")) != std::string::npos;
  return real.clBuildProgram(program, count, devices, is_refused ? "-D kernel=refused" : options, notify,
                             data);
}

cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint sides, const size_t* offset,
              const size_t* global, const size_t* local, cl_uint wait_count, const cl_event* waits,
              cl_event* event) {
  static std::atomic<int> launches = 0;
  if (is_spared(kernel))
    return real.clEnqueueNDRangeKernel(queue, kernel, sides, offset, global, local, wait_count, waits, event);
  if (number("FAULT_IDLE_FROM") > 0 && launches >= number("FAULT_IDLE_FROM"))
    return real.clEnqueueMarkerWithWaitList(queue, wait_count, waits, event);
  int delay = number("FAULT_KERNEL_MS") + launches++ * number("FAULT_KERNEL_GROWTH_MS");
  const cl_int result =
      real.clEnqueueNDRangeKernel(queue, kernel, sides, offset, global, local, wait_count, waits, event);
  if (result != CL_SUCCESS || delay == 0) return result;
  const std::scoped_lock lock(tails_mutex);
  const auto sleeper = [](void* time) { sleep_ms(*static_cast<int*>(time)); };
  return real.clEnqueueNativeKernel(queue, sleeper, &delay, sizeof delay, 0, nullptr, nullptr, 0, nullptr,
                                    event != nullptr ? &tails[*event] : nullptr);
}

// For a program with one thread and one launch at a time.
cl_event gate = nullptr;

cl_int launch_lazily(cl_command_queue queue, cl_kernel kernel, cl_uint sides, const size_t* offset,
                     const size_t* global, const size_t* local, cl_uint /*wait_count*/,
                     const cl_event* /*waits*/, cl_event* event) {
  cl_context context = nullptr;
  real.clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, nullptr);
  gate = real.clCreateUserEvent(context, nullptr);
  return real.clEnqueueNDRangeKernel(queue, kernel, sides, offset, global, local, 1, &gate, event);
}

template <auto Slot>
cl_int open_gate(cl_command_queue queue) {
  if (gate != nullptr) real.clSetUserEventStatus(std::exchange(gate, nullptr), CL_COMPLETE);
  return (real.*Slot)(queue);
}

cl_int write_one_byte(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t /*size*/,
                      const void* from, cl_uint wait_count, const cl_event* waits, cl_event* event) {
  return real.clEnqueueWriteBuffer(queue, buffer, blocks, offset, 1, from, wait_count, waits, event);
}

cl_int release_event(cl_event event) {
  const std::scoped_lock lock(tails_mutex);
  if (const auto tail = tails.extract(event)) real.clReleaseEvent(tail.mapped());
  return real.clReleaseEvent(event);
}

cl_int spin_until_finished(cl_command_queue queue) {
  cl_event marker = nullptr;
  real.clEnqueueMarkerWithWaitList(queue, 0, nullptr, &marker);
  real.clFlush(queue);
  for (cl_int status = CL_QUEUED; status > CL_COMPLETE;) {
    real.clGetEventInfo(marker, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
  }
  real.clReleaseEvent(marker);
  return real.clFinish(queue);
}

cl_int stamp_of(cl_event event, cl_profiling_info which, size_t room, void* value, size_t* size) {
  static const std::string fault = setting("FAULT_STAMPS");
  if (fault == "refused") return CL_PROFILING_INFO_NOT_AVAILABLE;
  const bool is_end = which == CL_PROFILING_COMMAND_END;
  if (fault == "reversed" && which >= CL_PROFILING_COMMAND_START) {
    which = is_end ? CL_PROFILING_COMMAND_START : CL_PROFILING_COMMAND_END;
  }
  if (fault == "overlapping" && which == CL_PROFILING_COMMAND_START) which = CL_PROFILING_COMMAND_QUEUED;
  const std::scoped_lock lock(tails_mutex);
  if (is_end && tails.contains(event)) event = tails[event];
  const cl_int result = real.clGetEventProfilingInfo(event, which, room, value, size);
  auto& stamp = *static_cast<cl_ulong*>(value);
  cl_command_type type = 0;
  real.clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, nullptr);
  const bool is_mapping = type == CL_COMMAND_MAP_BUFFER || type == CL_COMMAND_UNMAP_MEM_OBJECT;
  if (fault == "zero" || (fault == "bare-maps" && is_mapping)) stamp = 0;
  if (fault == "constant") stamp = which - CL_PROFILING_COMMAND_QUEUED + 1;
  if (fault == "wrapped") stamp %= cl_ulong{1} << 22;
  if (fault == "microseconds") stamp /= 1000;
  if (fault == "ticks") stamp = stamp * 125 / 3;
  if (fault == "drifting") stamp += stamp / 20;
  return result;
}

cl_int answer(const void* bytes, size_t length, void* value, size_t* size) {
  if (size != nullptr) *size = length;
  if (value != nullptr) std::memcpy(value, bytes, length);
  return CL_SUCCESS;
}

cl_int device_info(cl_device_id device, cl_device_info what, size_t room, void* value, size_t* size) {
  const auto with = [&](auto content) { return answer(&content, sizeof content, value, size); };
  const std::string type = setting("FAULT_TYPE");
  const std::string name = setting("FAULT_NAME");
  if (what == CL_DEVICE_NAME && !name.empty()) return answer(name.c_str(), name.size() + 1, value, size);
  if (what == CL_DEVICE_TYPE && !type.empty())
    return with(cl_device_type(type == "gpu" ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU));
  if (what == CL_DEVICE_HOST_UNIFIED_MEMORY && type == "gpu") return with(cl_bool{CL_FALSE});
  if (what == CL_DEVICE_MAX_WORK_GROUP_SIZE && number("FAULT_GROUP") > 0)
    return with(size_t(number("FAULT_GROUP")));
  if (what == CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT && number("FAULT_LANES") > 0)
    return with(number("FAULT_LANES"));
  if (what == CL_DEVICE_MAX_COMPUTE_UNITS && number("FAULT_UNITS") > 0) return with(number("FAULT_UNITS"));
  // Later versions of PoCL name the processor's maker, and Intel's GPUs get other tilings.
  if (what == CL_DEVICE_VENDOR_ID && type == "gpu" && number("FAULT_CAPABILITY") == 0)
    return with(cl_uint{0});
  if (const int capability = number("FAULT_CAPABILITY"); capability > 0) {
    const std::map<cl_device_info, int> of_nvidia{{CL_DEVICE_VENDOR_ID, 0x10DE},
                                                  {CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, capability / 10},
                                                  {CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, capability % 10}};
    if (of_nvidia.contains(what)) return with(of_nvidia.at(what));
  }
  if (what == CL_DEVICE_DOUBLE_FP_CONFIG && number("FAULT_NO_F64") > 0) return with(cl_device_fp_config{0});
  return real.clGetDeviceInfo(device, what, room, value, size);
}

cl_int kernel_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info what, size_t room,
                   void* value, size_t* size) {
  const size_t limit = number("FAULT_KERNEL_GROUP");
  if (what == CL_KERNEL_WORK_GROUP_SIZE && limit > 0) return answer(&limit, sizeof limit, value, size);
  // PoCL's own figure would pass for spills on a GPU.
  if (what == CL_KERNEL_PRIVATE_MEM_SIZE && (number("FAULT_SPILLS") > 0 || setting("FAULT_TYPE") == "gpu")) {
    const cl_ulong spills = is_spared(kernel) ? 0 : number("FAULT_SPILLS");
    return answer(&spills, sizeof spills, value, size);
  }
  return real.clGetKernelWorkGroupInfo(kernel, device, what, room, value, size);
}

}  // namespace

extern "C" cl_int clGetLayerInfo(cl_layer_info param_name, size_t /*param_value_size*/, void* param_value,
                                 size_t* param_value_size_ret) {
  const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  if (param_name != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
  return answer(&version, sizeof version, param_value, param_value_size_ret);
}

extern "C" cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch* target_dispatch,
                              cl_uint* num_entries_ret, const cl_icd_dispatch** layer_dispatch) {
  *num_entries_ret = std::min<cl_uint>(num_entries, sizeof real / sizeof(void*));
  std::memcpy(&real, target_dispatch, *num_entries_ret * sizeof(void*));
  layered = real;
  layered.clGetDeviceInfo = device_info;
  layered.clGetKernelWorkGroupInfo = kernel_info;
  layered.clGetEventProfilingInfo = stamp_of;
  layered.clEnqueueNDRangeKernel = launch;
  layered.clReleaseEvent = release_event;
  if (number("FAULT_LOSE_WRITES") > 0) layered.clEnqueueWriteBuffer = write_one_byte;
  if (number("FAULT_LAZY") > 0) {
    layered.clEnqueueNDRangeKernel = launch_lazily;
    layered.clFlush = open_gate<&cl_icd_dispatch::clFlush>;
    layered.clFinish = open_gate<&cl_icd_dispatch::clFinish>;
  }
  if (number("FAULT_SPIN") > 0) layered.clFinish = spin_until_finished;
  if (number("FAULT_NO_BUILD") > 0) layered.clBuildProgram = refuse_build;
  if (number("FAULT_CAPABILITY") > 0) emulate_tensor_cores(layered);
  HOOK(clCreateContext);
  HOOK(clBuildProgram);
  HOOK(clCreateBuffer);
  HOOK(clSetKernelArg);
  HOOK(clEnqueueWriteBuffer);
  HOOK(clEnqueueReadBuffer);
  HOOK(clEnqueueNDRangeKernel);
  HOOK(clFinish);
  HOOK(clReleaseMemObject);
  HOOK(clGetEventProfilingInfo);
  add_vendor_habit(layered);
  *layer_dispatch = &layered;
  return CL_SUCCESS;
}
