#include "core/engine/cl_context.h"

#include <CL/cl_ext.h>
#include <dlfcn.h>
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

Owned<cl_program> Context::create_program(const std::string& code, ProgramText::Form form) const {
  const char* bytes = code.c_str();
  const std::size_t length = code.size();
  if (form == ProgramText::Form::binary) {
    const auto* binary = reinterpret_cast<const unsigned char*>(bytes);
    return caller_.create(CLTARE_CL(clReleaseProgram), CLTARE_CL(clCreateProgramWithBinary), context_.get(),
                          1U, &device_, &length, &binary, nullptr);
  }
  if (form != ProgramText::Form::spirv) {
    return caller_.create(CLTARE_CL(clReleaseProgram), CLTARE_CL(clCreateProgramWithSource), context_.get(),
                          1U, &bytes, &length);
  }
  // It came with OpenCL 2.1, and the engine must also start with a loader that lacks it.
  const char* name = "clCreateProgramWithIL";
  auto* create =
      reinterpret_cast<cl_program (*)(cl_context, const void*, size_t, cl_int*)>(dlsym(RTLD_DEFAULT, name));
  if (create == nullptr) caller_.check(name, CL_INVALID_OPERATION);
  return caller_.create(CLTARE_CL(clReleaseProgram), name, create, context_.get(), bytes, length);
}

void Context::check_build(const char* name, cl_int result, cl_program program) const {
  if (program != nullptr && (result == CL_BUILD_PROGRAM_FAILURE || result == CL_COMPILE_PROGRAM_FAILURE ||
                             result == CL_LINK_PROGRAM_FAILURE)) {
    constexpr std::size_t longest_log = std::size_t{64} << 10;
    const std::string log = caller_.query_text(CLTARE_CL(clGetProgramBuildInfo), program, device_,
                                               cl_program_build_info{CL_PROGRAM_BUILD_LOG});
    throw Failure(
        {ErrorCode::build_failed,
         fmt::format("{} failed on {} with {}. The driver's log:\n{}", name, label(caller_.device()),
                     describe_result(result), log.empty() ? "(empty)" : log.substr(0, longest_log)),
         caller_.device().id, name});
  }
  caller_.check(name, result);
}

Owned<cl_program> Context::compile_and_link(const ProgramText& text) const {
  std::vector<ProgramText::Part> parts = text.other_parts;
  parts.push_back({text.source, text.options});
  std::vector<Owned<cl_program>> compiled;
  std::vector<cl_program> handles;
  for (const auto& [source, options] : parts) {
    cl_program part = handles.emplace_back(compiled.emplace_back(create_program(source, text.form)).get());
    check_build("clCompileProgram",
                caller_.attempt(CLTARE_CL(clCompileProgram), part, 1U, &device_, options.c_str(), 0U, nullptr,
                                nullptr, nullptr, nullptr),
                part);
  }
  Owned<cl_program> linked(nullptr, compiled.front().get_deleter());
  const cl_int result = caller_.attempt("clLinkProgram", [&] {
    cl_int code = CL_SUCCESS;
    linked.reset(clLinkProgram(context_.get(), 1, &device_, text.link_options.c_str(),
                               static_cast<cl_uint>(handles.size()), handles.data(), nullptr, nullptr,
                               &code));
    return code;
  });
  check_build("clLinkProgram", result, linked.get());
  return linked;
}

Owned<cl_program> Context::build(const ProgramText& text) const {
  if (text.form == ProgramText::Form::linked) return compile_and_link(text);
  auto program = create_program(text.source, text.form);
  check_build("clBuildProgram",
              caller_.attempt(CLTARE_CL(clBuildProgram), program.get(), 1U, &device_, text.options.c_str(),
                              nullptr, nullptr),
              program.get());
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
    built.handle = make_kernel(program.handle.get(), name);
    caller_.call(CLTARE_CL(clGetKernelWorkGroupInfo), built.handle.get(), device_,
                 cl_kernel_work_group_info{CL_KERNEL_WORK_GROUP_SIZE}, sizeof built.largest_group,
                 &built.largest_group, nullptr);
    built.spilled_bytes = spilled_bytes(caller_, built.handle.get(), device_);
  }
  return built;
}

Owned<cl_kernel> Context::make_kernel(cl_program program, const std::string& name) const {
  return caller_.create(CLTARE_CL(clReleaseKernel), CLTARE_CL(clCreateKernel), program, name.c_str());
}

Owned<cl_mem> Context::make_buffer(cl_mem_flags flags, std::size_t bytes, void* memory) const {
  return caller_.create(CLTARE_CL(clReleaseMemObject), CLTARE_CL(clCreateBuffer), context_.get(), flags,
                        bytes, memory);
}

Owned<cl_mem> Context::make_image(const ImageLayout& layout, std::size_t bytes) const {
  const auto [width, height, depth] = layout.region;
  const cl_image_format format{layout.channel_order, layout.channel_type};
  cl_image_desc description{layout.type, width, height, depth,
                            layout.type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? height : depth};
  // The image keeps it alive.
  const Owned<cl_mem> buffer =
      layout.type == CL_MEM_OBJECT_IMAGE1D_BUFFER ? make_buffer(CL_MEM_READ_WRITE, bytes) : Owned<cl_mem>();
  description.buffer = buffer.get();
  return caller_.create(CLTARE_CL(clReleaseMemObject), CLTARE_CL(clCreateImage), context_.get(),
                        cl_mem_flags{CL_MEM_READ_WRITE}, &format, &description, nullptr);
}

Owned<cl_sampler> Context::make_sampler(const KernelArgument& sampler) const {
  return caller_.create(CLTARE_CL(clReleaseSampler), CLTARE_CL(clCreateSampler), context_.get(),
                        sampler.is_normalised ? CL_TRUE : CL_FALSE, sampler.addressing, sampler.filter);
}

Owned<cl_command_queue> Context::make_queue(cl_command_queue_properties properties) const {
  return caller_.create(CLTARE_CL(clReleaseCommandQueue), CLTARE_CL(clCreateCommandQueue), context_.get(),
                        device_, properties);
}

}  // namespace cltare
