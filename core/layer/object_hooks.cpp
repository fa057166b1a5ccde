// Buffers, kernels' arguments and command buffers.
#include <sys/resource.h>

#include "core/layer/fetched_functions.h"
#include "core/layer/queries.h"

namespace cltare::layer {
namespace {

using pool::Type;
using Memory = pool::Allocation::Kind;

[[gnu::noinline]] void write_allocation(const TimedCall& call, const void* made, std::uint64_t bytes,
                                        Memory kind, bool copies_data = false) {
  constexpr std::uint64_t least_worth_a_system_call = 1 << 20;
  if (kind == Memory::device_memory) has_device_pointers = true;
  rusage used{};
  if (bytes >= least_worth_a_system_call) getrusage(RUSAGE_SELF, &used);
  const auto time = [](timeval value) { return value.tv_sec * second + value.tv_usec * microsecond; };
  const pool::Allocation allocation{bytes,
                                    handle_of(made),
                                    time(used.ru_utime),
                                    time(used.ru_stime),
                                    kind,
                                    static_cast<std::uint8_t>(copies_data)};
  call.write(Type::allocation, allocation);
}

Memory buffer_kind(cl_mem_flags flags) {
  return (flags & (CL_MEM_COPY_HOST_PTR | CL_MEM_USE_HOST_PTR)) != 0 ? Memory::filled_buffer
                                                                     : Memory::empty_buffer;
}

void hook_memory() {
  hook<CLTARE_SLOT(clCreateBuffer)>(
      [](auto& call, cl_mem made, cl_context, cl_mem_flags flags, size_t bytes, const void* data, auto...) {
        const bool copies_data = (flags & CL_MEM_COPY_HOST_PTR) != 0;
        write_allocation(call, made, bytes, buffer_kind(flags), copies_data);
        if (!copies_data || control().is_calls_only) return;
        call.follow_with(LayerWork::commands, [&] {
          call.journal()->digests().add({Digest::Source::new_buffer, data, bytes, call.stack()});
        });
      });
  hook<CLTARE_SLOT(clSVMAlloc)>(
      [](auto& call, void* made, cl_context, cl_svm_mem_flags, size_t bytes, auto...) {
        has_device_pointers = true;
        write_allocation(call, made, bytes, Memory::filled_buffer);
      });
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

void hook_arguments() {
  hook<CLTARE_SLOT(clSetKernelArg)>(
      [](auto& call, cl_int, cl_kernel kernel, cl_uint index, size_t size, const void* value) {
        // With a buffer's size, no value is taken to mean a null buffer.
        if (size != sizeof(cl_mem) && value == nullptr) {
          write_handles(call, Type::local_argument, handle_of(kernel), index, size);
          return;
        }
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
}

}  // namespace cltare::layer
