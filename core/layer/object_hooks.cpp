// Buffers, programs, kernels and command buffers.
#include <vector>

#include "core/layer/fetched_functions.h"
#include "core/layer/queries.h"

namespace cltare::layer {
namespace {

using pool::Body;
using pool::Type;
using Memory = pool::Allocation::Kind;

/// FNV-1a.
class Digest {
 public:
  Digest& add(const void* bytes, std::size_t size) {
    for (const unsigned char byte : std::span(static_cast<const unsigned char*>(bytes), size))
      value_ = (value_ ^ byte) * 0x100000001b3U;
    return *this;
  }
  Digest& add(const char* text) { return text != nullptr ? add(text, std::strlen(text)) : *this; }

  [[nodiscard]] std::uint64_t value() const { return value_; }

 private:
  std::uint64_t value_ = 0xcbf29ce484222325U;
};

void write_allocation(const TimedCall& call, const void* made, std::uint64_t bytes, Memory kind) {
  call.write(Type::allocation, Body().add(pool::Allocation{bytes, handle_of(made), kind}).words());
}

Memory buffer_kind(cl_mem_flags flags) {
  return (flags & (CL_MEM_COPY_HOST_PTR | CL_MEM_USE_HOST_PTR)) != 0 ? Memory::filled_buffer
                                                                     : Memory::empty_buffer;
}

void write_handles(const TimedCall& call, Type type, auto... words) {
  call.write(type, std::array<std::uint64_t, sizeof...(words)>{words...});
}

void write_digest(const TimedCall& call, Type type, cl_program program, const Digest& digest) {
  call.write(type, Body().add(handle_of(program)).add(digest.value()).words());
}

void write_build(const TimedCall& call, cl_program program, cl_uint count, const cl_device_id* list,
                 const char* options) {
  std::vector<cl_device_id> devices(list, list + count);
  if (devices.empty())
    devices = query_list<cl_device_id>(below.clGetProgramInfo, program, CL_PROGRAM_DEVICES);
  write_digest(call, Type::build, program,
               Digest().add(options).add(devices.data(), devices.size() * sizeof(cl_device_id)));
}

/// Names from C++ templates run to thousands of letters, and can differ only in the last.
void name_kernel(const TimedCall& call, cl_kernel kernel, cl_program program, std::string_view name) {
  call.write(Type::kernel, Body().add(handle_of(kernel)).add(handle_of(program)).add_text(name).words());
  for (std::size_t done = Body::longest_text; done < name.size(); done += Body::longest_text)
    call.write(Type::more_of_name, Body().add(handle_of(kernel)).add_text(name.substr(done)).words());
}

void ask_and_name_kernel(const TimedCall& call, cl_kernel kernel) {
  name_kernel(call, kernel, query<cl_program>(below.clGetKernelInfo, kernel, CL_KERNEL_PROGRAM),
              query_text(below.clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME));
}

void hook_memory() {
  hook<CLTARE_SLOT(clCreateBuffer)>([](auto& call, cl_mem made, cl_context, cl_mem_flags flags, size_t bytes,
                                       auto...) { write_allocation(call, made, bytes, buffer_kind(flags)); });
  hook<CLTARE_SLOT(clSVMAlloc)>([](auto& call, void* made, cl_context, cl_svm_mem_flags, size_t bytes,
                                   auto...) { write_allocation(call, made, bytes, Memory::filled_buffer); });
  const auto ask_size = [](auto& call, cl_mem made, auto...) {
    write_allocation(call, made, query<size_t>(below.clGetMemObjectInfo, made, CL_MEM_SIZE),
                     buffer_kind(query<cl_mem_flags>(below.clGetMemObjectInfo, made, CL_MEM_FLAGS)));
  };
  hook<CLTARE_FETCHED(clCreateBufferWithPropertiesINTEL,
                      cl_mem(cl_context, const void*, cl_mem_flags, size_t, void*, cl_int*))>(ask_size);
  hook<CLTARE_SLOT(clCreateBufferWithProperties)>(ask_size);
  hook<CLTARE_SLOT(clCreateImage)>(ask_size);
  hook<CLTARE_SLOT(clCreateImage2D)>(ask_size);
  hook<CLTARE_SLOT(clCreateImage3D)>(ask_size);
  hook<CLTARE_SLOT(clCreateImageWithProperties)>(ask_size);
}

template <Memory Kind>
constexpr auto device_allocation = [](auto& call, void* made, cl_context, cl_device_id, const void*,
                                      size_t bytes, auto...) { write_allocation(call, made, bytes, Kind); };

void hook_unified_memory() {
  hook<CLTARE_FETCHED(clHostMemAllocINTEL, void*(cl_context, const void*, size_t, cl_uint, cl_int*))>(
      [](auto& call, void* made, cl_context, const void*, size_t bytes, auto...) {
        write_allocation(call, made, bytes, Memory::host_memory);
      });
  using Allocate = void*(cl_context, cl_device_id, const void*, size_t, cl_uint, cl_int*);
  hook<CLTARE_FETCHED(clDeviceMemAllocINTEL, Allocate)>(device_allocation<Memory::device_memory>);
  hook<CLTARE_FETCHED(clSharedMemAllocINTEL, Allocate)>(device_allocation<Memory::shared_memory>);
  const auto freeing = [](auto& call, cl_int, cl_context, void* memory) {
    write_handles(call, Type::free, handle_of(memory));
  };
  hook<CLTARE_FETCHED(clMemFreeINTEL, cl_int(cl_context, void*))>(freeing);
  hook<CLTARE_FETCHED(clMemBlockingFreeINTEL, cl_int(cl_context, void*))>(freeing);
  hook_plainly<CLTARE_FETCHED(clGetMemAllocInfoINTEL,
                              cl_int(cl_context, const void*, cl_uint, size_t, void*, size_t*))>();
}

void hook_programs() {
  hook<CLTARE_SLOT(clCreateProgramWithSource)>([](auto& call, cl_program made, cl_context, cl_uint count,
                                                  const char** parts, const size_t* lengths, auto...) {
    Digest digest;
    for (cl_uint index = 0; index < count; ++index) {
      digest.add(parts[index],
                 lengths != nullptr && lengths[index] > 0 ? lengths[index] : std::strlen(parts[index]));
    }
    write_digest(call, Type::program, made, digest);
  });
  hook<CLTARE_SLOT(clCreateProgramWithBinary)>(
      [](auto& call, cl_program made, cl_context, cl_uint, auto, const size_t* lengths,
         const unsigned char** binaries,
         auto...) { write_digest(call, Type::program, made, Digest().add(binaries[0], lengths[0])); });
  const auto from_code = [](auto& call, cl_program made, cl_context, const void* code, size_t length,
                            auto...) { write_digest(call, Type::program, made, Digest().add(code, length)); };
  hook<CLTARE_SLOT(clCreateProgramWithIL)>(from_code);
  hook<CLTARE_FETCHED(clCreateProgramWithILKHR, cl_program(cl_context, const void*, size_t, cl_int*))>(
      from_code);
  // These have no text to compare, so each counts as new.
  const auto as_new = [](auto& call, cl_program made, auto...) {
    const Nanos time = call.end();
    write_digest(call, Type::program, made, Digest().add(&time, sizeof time));
  };
  hook<CLTARE_SLOT(clCreateProgramWithBuiltInKernels)>(as_new);
  hook<CLTARE_SLOT(clLinkProgram)>(as_new);
  const auto build = [](auto& call, cl_int, cl_program program, cl_uint count, const cl_device_id* devices,
                        const char* options,
                        auto...) { write_build(call, program, count, devices, options); };
  hook<CLTARE_SLOT(clBuildProgram)>(build);
  hook<CLTARE_SLOT(clCompileProgram)>(build);
}

void hook_kernels() {
  hook<CLTARE_SLOT(clCreateKernel)>(
      [](auto& call, cl_kernel made, cl_program program, const char* name, auto...) {
        call.write();
        name_kernel(call, made, program, name);
      });
  hook<CLTARE_SLOT(clCloneKernel)>([](auto& call, cl_kernel made, auto...) {
    call.write();
    ask_and_name_kernel(call, made);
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

void hook_arguments() {
  hook<CLTARE_SLOT(clSetKernelArg)>(
      [](auto& call, cl_int, cl_kernel kernel, cl_uint index, size_t size, const void* value) {
        if (size != sizeof(cl_mem) || value == nullptr) {
          call.write();
          return;
        }
        std::uintptr_t handle = 0;
        std::memcpy(&handle, value, sizeof handle);
        write_handles(call, Type::argument, handle_of(kernel), index, handle);
      });
  const auto pointer = [](auto& call, cl_int, cl_kernel kernel, cl_uint index, const void* value) {
    write_handles(call, Type::argument, handle_of(kernel), index, handle_of(value));
  };
  hook<CLTARE_SLOT(clSetKernelArgSVMPointer)>(pointer);
  hook<CLTARE_FETCHED(clSetKernelArgMemPointerINTEL, cl_int(cl_kernel, cl_uint, const void*))>(pointer);
}

void hook_command_buffers() {
  hook<CLTARE_FETCHED(clCreateCommandBufferKHR,
                      void*(cl_uint, const cl_command_queue*, const void*, cl_int*))>(
      [](auto& call, void* made, cl_uint, const cl_command_queue* queues, auto...) {
        write_handles(call, Type::command_buffer, handle_of(made), handle_of(queues[0]));
      });
  hook<CLTARE_FETCHED(clCommandNDRangeKernelKHR,
                      cl_int(void*, cl_command_queue, const void*, cl_kernel, cl_uint, const size_t*,
                             const size_t*, const size_t*, cl_uint, const cl_uint*, cl_uint*, void**))>(
      [](auto& call, cl_int, void* buffer, cl_command_queue, const void*, cl_kernel kernel, auto...) {
        write_handles(call, Type::buffered_kernel, handle_of(buffer), handle_of(kernel));
      });
  hook_plainly<CLTARE_FETCHED(clFinalizeCommandBufferKHR, cl_int(void*))>();
}

}  // namespace

void hook_objects() {
  hook_memory();
  hook_unified_memory();
  hook_arguments();
  hook_command_buffers();
  hook_programs();
  hook_kernels();
}

}  // namespace cltare::layer
