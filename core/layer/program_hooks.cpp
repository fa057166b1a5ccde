// Programs, their builds and their kernels.
#include <CL/cl_ext.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <vector>

#include "core/layer/fetched_functions.h"
#include "core/layer/queries.h"
#include "core/model/device.h"

namespace cltare::layer {
namespace {

using pool::Body;
using pool::Text;
using pool::Type;

void write_program(const TimedCall& call, cl_program program, std::uint64_t digest) {
  write_handles(call, Type::program, handle_of(program), digest);
}

void write_text(const TimedCall& call, Text kind, std::string_view text) {
  for (std::size_t done = 0; done < text.size(); done += Body::longest_text) {
    call.write(Type::text, static_cast<std::uint64_t>(kind), text.substr(done));
  }
}

std::vector<cl_device_id> devices_in(cl_program program) {
  return query_list<cl_device_id>(below.clGetProgramInfo, program, CL_PROGRAM_DEVICES);
}

/// Without a `program`, the call's other arguments may be what was wrong.
[[gnu::noinline]] void write_build(const TimedCall& call, cl_program program,
                                   std::span<const cl_device_id> listed, const char* options) {
  constexpr std::size_t longest_log = 16 << 10;
  if (call.journal() == nullptr) call.write();
  call.follow_with_questions([&] {
    std::vector<cl_device_id> devices;
    if (program != nullptr)
      devices = listed.empty() ? devices_in(program) : std::vector(listed.begin(), listed.end());
    std::string log;
    for (cl_device_id device : devices) {
      const auto ask = [&](cl_program built, auto... rest) {
        return below.clGetProgramBuildInfo(built, device, rest...);
      };
      if (!call.succeeded() && log.empty()) log = query_text(ask, program, CL_PROGRAM_BUILD_LOG);
    }
    if (program != nullptr && options != nullptr) write_text(call, Text::build_options, options);
    write_text(call, Text::build_log, log.substr(0, longest_log));
    write_handles(call, Type::build, handle_of(program),
                  XXH3_64bits(devices.data(), devices.size() * sizeof(cl_device_id)));
  });
}

[[gnu::noinline]] void name_kernel(const TimedCall& call, cl_kernel kernel, cl_program program,
                                   std::string_view name) {
  write_text(call, Text::kernel_name, name);
  write_handles(call, Type::kernel, handle_of(kernel), handle_of(program));
  for (cl_device_id device : devices_in(program)) {
    cl_build_status status = CL_BUILD_NONE;
    below.clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_STATUS, sizeof status, &status, nullptr);
    pool::KernelMemory memory{handle_of(kernel), handle_of(device)};
    const auto ask = [&](cl_kernel_work_group_info what, std::uint64_t& bytes) {
      return below.clGetKernelWorkGroupInfo(kernel, device, what, sizeof bytes, &bytes, nullptr) ==
             CL_SUCCESS;
    };
    if (status != CL_BUILD_SUCCESS || !ask(CL_KERNEL_PRIVATE_MEM_SIZE, memory.private_bytes) ||
        !ask(CL_KERNEL_LOCAL_MEM_SIZE, memory.local_bytes))
      continue;
    ask(CL_KERNEL_WORK_GROUP_SIZE, memory.largest_group);
    ask(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, memory.group_multiple);
    // Intel's driver counts spilled registers apart.
    std::uint64_t spilled = 0;
    if (query<cl_uint>(below.clGetDeviceInfo, device, CL_DEVICE_VENDOR_ID) == intel_vendor &&
        ask(CL_KERNEL_SPILL_MEM_SIZE_INTEL, spilled))
      memory.private_bytes = std::max(memory.private_bytes, spilled);
    call.write(Type::kernel_memory, memory);
  }
}

void ask_and_name_kernel(const TimedCall& call, cl_kernel kernel) {
  call.follow_with_questions([&] {
    name_kernel(call, kernel, query<cl_program>(below.clGetKernelInfo, kernel, CL_KERNEL_PROGRAM),
                query_text(below.clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME));
  });
}

void hook_sources() {
  hook<CLTARE_SLOT(clCreateProgramWithSource)>([](auto& call, cl_program made, cl_context, cl_uint count,
                                                  const char** parts, const size_t* lengths, auto...) {
    // A longer source is a library's, and would crowd out other records.
    std::size_t room = 256 << 10;
    std::uint64_t digest = 0;
    for (cl_uint index = 0; index < count; ++index) {
      const std::string_view part(parts[index], lengths != nullptr && lengths[index] > 0
                                                    ? lengths[index]
                                                    : std::strlen(parts[index]));
      digest = XXH3_64bits_withSeed(part.data(), part.size(), digest);
      write_text(call, Text::source, part.substr(0, room));
      room -= std::min(room, part.size());
    }
    write_program(call, made, digest);
  });
  hook<CLTARE_SLOT(clCreateProgramWithBinary)>(
      [](auto& call, cl_program made, cl_context, cl_uint, auto, const size_t* lengths,
         const unsigned char** binaries,
         auto...) { write_program(call, made, XXH3_64bits(binaries[0], lengths[0])); });
  const auto from_code = [](auto& call, cl_program made, cl_context, const void* code, size_t length,
                            auto...) { write_program(call, made, XXH3_64bits(code, length)); };
  hook<CLTARE_SLOT(clCreateProgramWithIL)>(from_code);
  hook<CLTARE_FETCHED(clCreateProgramWithILKHR, cl_program(cl_context, const void*, size_t, cl_int*))>(
      from_code);
  hook<CLTARE_SLOT(clCreateProgramWithBuiltInKernels)>([](auto& call, cl_program made, auto...) {
    write_program(call, made, XXH3_64bits(&made, sizeof(cl_program)));
  });
}

/// Unlike other calls, these say most when they fail.
void hook_builds() {
  const auto build = []<class Place>(Place /*place*/) {
    Place::install([](auto real, cl_program program, cl_uint count, const cl_device_id* devices,
                      const char* options, auto... rest) {
      TimedCall call(Place::function);
      const cl_int result = call.run(real, program, count, devices, options, rest...);
      const bool is_known = result == CL_SUCCESS || result == CL_BUILD_PROGRAM_FAILURE ||
                            result == CL_COMPILE_PROGRAM_FAILURE || result == CL_INVALID_BUILD_OPTIONS ||
                            result == CL_INVALID_COMPILER_OPTIONS;
      write_build(call, is_known ? program : nullptr, std::span(devices, count), options);
      return result;
    });
  };
  build(CLTARE_SLOT(clBuildProgram){});
  build(CLTARE_SLOT(clCompileProgram){});
  CLTARE_SLOT(clLinkProgram)::install([](auto real, cl_context context, cl_uint count,
                                         const cl_device_id* devices, const char* options, auto... rest) {
    TimedCall call(ApiFunction::clLinkProgram);
    cl_program made = call.run(real, context, count, devices, options, rest...);
    write_build(call, made, std::span(devices, count), options);
    return made;
  });
}

void hook_kernels() {
  hook<CLTARE_SLOT(clCreateKernel)>(
      [](auto& call, cl_kernel made, cl_program program, const char* name, auto...) {
        call.follow_with_questions([&] {
          name_kernel(call, made, program, name);
          write_handles(call, Type::new_kernel, handle_of(made));
        });
      });
  hook<CLTARE_SLOT(clCloneKernel)>([](auto& call, cl_kernel made, cl_kernel original, auto...) {
    call.write();
    ask_and_name_kernel(call, made);
    write_handles(call, Type::clone, handle_of(made), handle_of(original));
  });
  hook<CLTARE_SLOT(clCreateKernelsInProgram)>([](auto& call, cl_int, cl_program program, cl_uint room,
                                                 cl_kernel* made, const cl_uint* count) {
    call.write();
    if (made == nullptr) return;
    const size_t known =
        count != nullptr ? *count : query<size_t>(below.clGetProgramInfo, program, CL_PROGRAM_NUM_KERNELS);
    for (cl_kernel kernel : std::span(made, std::min<size_t>(known, room))) ask_and_name_kernel(call, kernel);
  });
}

}  // namespace

void hook_programs() {
  hook_sources();
  hook_builds();
  hook_kernels();
}

}  // namespace cltare::layer
