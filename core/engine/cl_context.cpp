#include "core/engine/cl_context.h"

#include <CL/cl_ext.h>
#include <fmt/format.h>

#include <mutex>
#include <vector>

#include "core/model/api_functions.h"
#include "core/model/result_code.h"
#include "core/model/text.h"

namespace cltare {
namespace {

struct Place {
  cl_platform_id platform;
  cl_device_id device;
};

/// Drivers set themselves up in these calls, and PoCL tells a second thread meanwhile that it has no devices.
std::unique_lock<std::mutex> lock_loader(Track& track) {
  static std::mutex loader;
  std::unique_lock lock(loader, std::try_to_lock);
  if (!lock) {
    track.call(waiting_for_drivers, [&] {
      lock.lock();
      return CL_SUCCESS;
    });
  }
  return lock;
}

/// For clGetPlatformIDs and clGetDeviceIDs, with the arguments before the count.
template <class Id, class Function, class... Arguments>
std::vector<Id> query_ids(const Caller& caller, const char* name, Function function, Arguments... arguments) {
  cl_uint count = 0;
  caller.call(name, function, arguments..., 0U, nullptr, &count);
  std::vector<Id> ids(count);
  caller.call(name, function, arguments..., count, ids.data(), nullptr);
  return ids;
}

Place find_device(const Caller& caller) {
  const DeviceInfo& wanted = caller.device();
  const auto lock = lock_loader(caller.track());
  std::uint32_t twins_seen = 0;
  for (cl_platform_id platform : query_ids<cl_platform_id>(caller, CLTARE_CL(clGetPlatformIDs))) {
    const auto platform_text = [&](cl_platform_info what) {
      return caller.query_text(CLTARE_CL(clGetPlatformInfo), platform, what);
    };
    if (platform_text(CL_PLATFORM_NAME) != wanted.platform ||
        platform_text(CL_PLATFORM_VERSION) != wanted.platform_version) {
      continue;
    }
    for (cl_device_id device : query_ids<cl_device_id>(caller, CLTARE_CL(clGetDeviceIDs), platform,
                                                       cl_device_type{CL_DEVICE_TYPE_ALL})) {
      const std::string name =
          caller.query_text(CLTARE_CL(clGetDeviceInfo), device, cl_device_info{CL_DEVICE_NAME});
      if (name == wanted.name && twins_seen++ == wanted.twin) return {platform, device};
    }
  }
  throw Failure({ErrorCode::driver_error,
                 fmt::format("The driver no longer offers {}. List the devices again.", label(wanted)),
                 wanted.id, "clGetDeviceIDs"});
}

/// Intel's driver counts spilled registers apart from private arrays. A driver that won't say is given 0.
std::uint64_t spilled_bytes(const Caller& caller, cl_kernel kernel, cl_device_id device) {
  if (caller.device().type != DeviceType::gpu) return 0;
  const auto ask = [&](cl_kernel_work_group_info what) {
    cl_ulong bytes = 0;
    return caller.attempt(CLTARE_CL(clGetKernelWorkGroupInfo), kernel, device, what, sizeof bytes, &bytes,
                          nullptr) == CL_SUCCESS
               ? bytes
               : 0;
  };
  return std::max(ask(CL_KERNEL_PRIVATE_MEM_SIZE),
                  caller.device().vendor_id == intel_vendor ? ask(CL_KERNEL_SPILL_MEM_SIZE_INTEL) : 0);
}

}  // namespace

Context::Context(const Caller& caller, std::uint32_t units) : caller_(caller) {
  const Place place = find_device(caller);
  platform_ = place.platform;
  device_ = place.device;
  if (units < caller.device().compute_units) {
    const std::array<cl_device_partition_property, 4> partition{CL_DEVICE_PARTITION_BY_COUNTS, units,
                                                                CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0};
    caller.call(CLTARE_CL(clCreateSubDevices), place.device, partition.data(), 1U, &device_, nullptr);
    sub_device_ = {device_, {&caller.track(), CLTARE_CL(clReleaseDevice)}};
  }
  context_ = make_context();
}

Owned<cl_context> Context::make_context() const {
  const std::array<cl_context_properties, 3> properties{
      CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(platform_), 0};
  return caller_.create(CLTARE_CL(clReleaseContext), CLTARE_CL(clCreateContext), properties.data(), 1U,
                        &device_, nullptr, nullptr);
}

Owned<cl_program> Context::build(const ProgramText& text) const {
  const char* source = text.source.c_str();
  const std::size_t length = text.source.size();
  auto program = caller_.create(CLTARE_CL(clReleaseProgram), CLTARE_CL(clCreateProgramWithSource),
                                context_.get(), 1U, &source, &length);
  const cl_int result = caller_.attempt(CLTARE_CL(clBuildProgram), program.get(), 1U, &device_,
                                        text.options.c_str(), nullptr, nullptr);
  if (result == CL_BUILD_PROGRAM_FAILURE) {
    constexpr std::size_t longest_log = std::size_t{64} << 10;
    const std::string log = caller_.query_text(CLTARE_CL(clGetProgramBuildInfo), program.get(), device_,
                                               cl_program_build_info{CL_PROGRAM_BUILD_LOG});
    throw Failure(
        {ErrorCode::build_failed,
         fmt::format("clBuildProgram failed on {} with {}. The driver's log:\n{}", label(caller_.device()),
                     describe_result(result), log.empty() ? "(empty)" : log.substr(0, longest_log)),
         caller_.device().id, "clBuildProgram"});
  }
  caller_.check("clBuildProgram", result);
  return program;
}

Context::Program& Context::program_for(const ProgramText& text) {
  Program& program = programs_[text];
  if (!program.handle) program.handle = build(text);
  return program;
}

std::vector<std::string> Context::kernel_names(const ProgramText& text) {
  const std::string list = caller_.query_text(CLTARE_CL(clGetProgramInfo), program_for(text).handle.get(),
                                              cl_program_info{CL_PROGRAM_KERNEL_NAMES});
  std::vector<std::string> names;
  for (const std::string_view name : split(list, ';')) {
    if (!name.empty()) names.emplace_back(name);
  }
  return names;
}

LoadedKernel& Context::kernel(const ProgramText& text, const std::string& name) {
  Program& program = program_for(text);
  LoadedKernel& built = program.kernels[name];
  if (!built.handle) {
    built.name = name;
    built.handle = caller_.create(CLTARE_CL(clReleaseKernel), CLTARE_CL(clCreateKernel), program.handle.get(),
                                  name.c_str());
    caller_.call(CLTARE_CL(clGetKernelWorkGroupInfo), built.handle.get(), device_,
                 cl_kernel_work_group_info{CL_KERNEL_WORK_GROUP_SIZE}, sizeof built.largest_group,
                 &built.largest_group, nullptr);
    built.spilled_bytes = spilled_bytes(caller_, built.handle.get(), device_);
  }
  return built;
}

Owned<cl_mem> Context::make_buffer(cl_mem_flags flags, std::size_t bytes, void* memory) const {
  return caller_.create(CLTARE_CL(clReleaseMemObject), CLTARE_CL(clCreateBuffer), context_.get(), flags,
                        bytes, memory);
}

Owned<cl_command_queue> Context::make_queue(cl_command_queue_properties properties) const {
  return caller_.create(CLTARE_CL(clReleaseCommandQueue), CLTARE_CL(clCreateCommandQueue), context_.get(),
                        device_, properties);
}

}  // namespace cltare
