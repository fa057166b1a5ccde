#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/engine/cl_caller.h"
#include "core/workload/devices.h"

namespace cltare {

struct LoadedKernel : BuiltKernel {
  Owned<cl_kernel> handle;
};

/// A context that holds one device, with the programs built in it. One context for several NVIDIA GPUs
/// would make them take turns.
class Context {
 public:
  /// Finds the caller's device among those that the loader offers. For fewer `units` than it has, all
  /// is made on a sub-device.
  Context(const Caller& caller, std::uint32_t units);

  /// Builds the program and creates the kernel on first use. It lives until `forget`.
  LoadedKernel& kernel(const ProgramText& text, const std::string& name);

  /// Builds the program on first use.
  std::vector<std::string> kernel_names(const ProgramText& text);

  /// Releases the program and its kernels, so that the next use builds it again.
  void forget(const ProgramText& text) { programs_.erase(text); }

  /// Another context for the same device.
  [[nodiscard]] Owned<cl_context> make_context() const;
  [[nodiscard]] Owned<cl_program> build(const ProgramText& text) const;
  [[nodiscard]] Owned<cl_kernel> make_kernel(cl_program program, const std::string& name) const;
  [[nodiscard]] Owned<cl_mem> make_buffer(cl_mem_flags flags, std::size_t bytes,
                                          void* memory = nullptr) const;
  [[nodiscard]] Owned<cl_mem> make_image(const ImageLayout& layout, std::size_t bytes) const;
  [[nodiscard]] Owned<cl_sampler> make_sampler(const KernelArgument& sampler) const;
  [[nodiscard]] Owned<cl_command_queue> make_queue(cl_command_queue_properties properties) const;

 private:
  struct Program {
    Owned<cl_program> handle;
    std::map<std::string, LoadedKernel> kernels;
  };

  Program& program_for(const ProgramText& text);
  [[nodiscard]] Owned<cl_program> create_program(const std::string& code, ProgramText::Form form) const;
  [[nodiscard]] Owned<cl_program> compile_and_link(const ProgramText& text) const;
  /// Throws with the driver's log if it has one. `program` may be null.
  void check_build(const char* name, cl_int result, cl_program program) const;

  const Caller& caller_;
  cl_platform_id platform_ = nullptr;
  cl_device_id device_ = nullptr;
  Owned<cl_device_id> sub_device_;  ///< Released last, because PoCL doesn't retain it.
  Owned<cl_context> context_;
  std::map<ProgramText, Program> programs_;
};

}  // namespace cltare
