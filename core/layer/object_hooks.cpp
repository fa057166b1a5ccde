// Buffers, programs and kernels.
#include <vector>

#include "core/layer/queries.h"

#include "core/layer/hook.h"

namespace cltare::layer {
namespace {

using ring::Body;
using ring::Type;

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

void write_allocation(const TimedCall& call, std::uint64_t bytes) {
  call.write(Type::allocation, {&bytes, 1});
}

void write_digest(const TimedCall& call, Type type, cl_program program, const Digest& digest) {
  call.write(type, Body().add(handle_of(program)).add(digest.value()).words());
}

void write_build(const TimedCall& call, cl_program program, cl_uint count, const cl_device_id* list,
                 const char* options) {
  std::vector<cl_device_id> devices(list, list + count);
  if (devices.empty()) {
    devices.resize(query<cl_uint>(below.clGetProgramInfo, program, CL_PROGRAM_NUM_DEVICES));
    below.clGetProgramInfo(program, CL_PROGRAM_DEVICES, devices.size() * sizeof(cl_device_id), devices.data(),
                           nullptr);
  }
  write_digest(call, Type::build, program,
               Digest().add(options).add(devices.data(), devices.size() * sizeof(cl_device_id)));
}

void name_kernel(const TimedCall& call, cl_kernel kernel, cl_program program, const std::string& name) {
  call.write(Type::kernel, Body().add(handle_of(kernel)).add(handle_of(program)).add_text(name).words());
}

void ask_and_name_kernel(const TimedCall& call, cl_kernel kernel) {
  name_kernel(call, kernel, query<cl_program>(below.clGetKernelInfo, kernel, CL_KERNEL_PROGRAM),
              query_text(below.clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME));
}

void hook_memory() {
  hook<CLTARE_SLOT(clCreateBuffer)>([](auto& call, cl_mem, cl_context, cl_mem_flags, size_t bytes, auto...) {
    write_allocation(call, bytes);
  });
  hook<CLTARE_SLOT(clSVMAlloc)>([](auto& call, void*, cl_context, cl_svm_mem_flags, size_t bytes, auto...) {
    write_allocation(call, bytes);
  });
  const auto ask_size = [](auto& call, cl_mem made, auto...) {
    write_allocation(call, query<size_t>(below.clGetMemObjectInfo, made, CL_MEM_SIZE));
  };
  hook<CLTARE_SLOT(clCreateBufferWithProperties)>(ask_size);
  hook<CLTARE_SLOT(clCreateImage)>(ask_size);
  hook<CLTARE_SLOT(clCreateImage2D)>(ask_size);
  hook<CLTARE_SLOT(clCreateImage3D)>(ask_size);
  hook<CLTARE_SLOT(clCreateImageWithProperties)>(ask_size);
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
  hook<CLTARE_SLOT(clCreateProgramWithIL)>(
      [](auto& call, cl_program made, cl_context, const void* code, size_t length, auto...) {
        write_digest(call, Type::program, made, Digest().add(code, length));
      });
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

}  // namespace

void hook_objects() {
  hook_memory();
  hook_programs();
  hook_kernels();
}

}  // namespace cltare::layer
