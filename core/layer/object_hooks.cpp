// Buffers, kernels' arguments and command buffers.
#include <sys/resource.h>

#include "core/layer/capture.h"
#include "core/layer/fetched_functions.h"
#include "core/layer/queries.h"

namespace cltare::layer {
namespace {

using pool::Type;
using Memory = pool::Allocation::Kind;

[[gnu::noinline]] void write_allocation(const TimedCall& call, pool::Allocation allocation,
                                        cl_mem_flags flags = 0) {
  constexpr std::uint64_t least_worth_a_system_call = 1 << 20;
  if (allocation.kind == Memory::device_memory || allocation.kind == Memory::virtual_memory)
    has_device_pointers = true;
  rusage used{};
  if (allocation.bytes >= least_worth_a_system_call) getrusage(RUSAGE_SELF, &used);
  const auto time = [](timeval value) { return value.tv_sec * second + value.tv_usec * microsecond; };
  allocation.user_time = time(used.ru_utime);
  allocation.system_time = time(used.ru_stime);
  if ((flags & (CL_MEM_COPY_HOST_PTR | CL_MEM_USE_HOST_PTR)) != 0) allocation.kind = Memory::filled_buffer;
  if ((flags & CL_MEM_USE_HOST_PTR) == 0) allocation.host_memory = 0;
  allocation.copies_data = (flags & CL_MEM_COPY_HOST_PTR) != 0 ? 1 : 0;
  allocation.is_read_only = (flags & CL_MEM_READ_ONLY) != 0 ? 1 : 0;
  call.write(Type::allocation, allocation);
  if (wants_capture) note_allocation_for_capture(allocation);
}

[[gnu::noinline]] void ask_and_write_allocation(const TimedCall& call, cl_mem made) {
  const auto ask = [&](cl_mem_info what) {
    return query<std::uintptr_t>(below.clGetMemObjectInfo, made, what);
  };
  write_allocation(call,
                   {.bytes = ask(CL_MEM_SIZE),
                    .handle = handle_of(made),
                    .host_memory = ask(CL_MEM_HOST_PTR),
                    .parent = ask(CL_MEM_ASSOCIATED_MEMOBJECT),
                    .offset = ask(CL_MEM_OFFSET)},
                   query<cl_mem_flags>(below.clGetMemObjectInfo, made, CL_MEM_FLAGS));
}

template <class... Places>
void hook_by_asking() {
  (hook<Places>([](auto& call, cl_mem made, auto...) { ask_and_write_allocation(call, made); }), ...);
}

void hook_memory() {
  hook<CLTARE_SLOT(clCreateBuffer)>(
      [](auto& call, cl_mem made, cl_context, cl_mem_flags flags, size_t bytes, const void* data, auto...) {
        write_allocation(call, {.bytes = bytes, .handle = handle_of(made), .host_memory = handle_of(data)},
                         flags);
        if ((flags & CL_MEM_COPY_HOST_PTR) == 0 || control().is_calls_only) return;
        call.follow_with(LayerWork::commands, [&] {
          call.journal()->digests().add(
              {Digest::Source::new_buffer, handle_of(data), bytes, call.stack(), handle_of(made)});
        });
      });
  hook<CLTARE_SLOT(clSVMAlloc)>(
      [](auto& call, void* made, cl_context, cl_svm_mem_flags, size_t bytes, auto...) {
        write_allocation(call, {.bytes = bytes, .handle = handle_of(made), .kind = Memory::virtual_memory});
      });
  hook_by_asking<CLTARE_FETCHED(clCreateBufferWithPropertiesINTEL,
                                cl_mem(cl_context, const void*, cl_mem_flags, size_t, void*, cl_int*)),
                 CLTARE_SLOT(clCreateBufferWithProperties), CLTARE_SLOT(clCreateSubBuffer),
                 CLTARE_SLOT(clCreateImage), CLTARE_SLOT(clCreateImage2D), CLTARE_SLOT(clCreateImage3D),
                 CLTARE_SLOT(clCreateImageWithProperties), CLTARE_SLOT(clCreatePipe),
                 CLTARE_SLOT(clCreateFromGLBuffer), CLTARE_SLOT(clCreateFromGLRenderbuffer),
                 CLTARE_SLOT(clCreateFromGLTexture), CLTARE_SLOT(clCreateFromGLTexture2D),
                 CLTARE_SLOT(clCreateFromGLTexture3D)>();
}

template <Memory Kind>
constexpr auto device_allocation =
    [](auto& call, void* made, cl_context, cl_device_id, const void*, size_t bytes, auto...) {
      write_allocation(call, {.bytes = bytes, .handle = handle_of(made), .kind = Kind});
    };

void hook_unified_memory() {
  hook<CLTARE_FETCHED(clHostMemAllocINTEL, void*(cl_context, const void*, size_t, cl_uint, cl_int*))>(
      [](auto& call, void* made, cl_context, const void*, size_t bytes, auto...) {
        write_allocation(call, {.bytes = bytes, .handle = handle_of(made), .kind = Memory::host_memory});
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
        const std::span bytes(static_cast<const unsigned char*>(value), value != nullptr ? size : 0);
        std::uintptr_t word = 0;
        if (value != nullptr && size == sizeof word) {
          std::memcpy(&word, value, sizeof word);
        } else {
          for (const unsigned char byte : bytes) word = word * 257 + byte;
        }
        write_handles(call, Type::argument, handle_of(kernel), index, word);
      });
  const auto pointer = [](auto& call, cl_int, cl_kernel kernel, cl_uint index, const void* value) {
    write_handles(call, Type::pointer_argument, handle_of(kernel), index, handle_of(value));
    if (wants_capture) note_pointer_for_capture(kernel, index, value);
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
