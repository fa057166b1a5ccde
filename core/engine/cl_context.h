#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/engine/cl_caller.h"

namespace cltare {

struct BuiltKernel {
  std::string name;
  Owned<cl_kernel> handle;
  std::size_t largest_group = 0;
};

/// A context that holds one device, with the programs built in it. One context for several NVIDIA GPUs
/// would make them take turns.
class Context {
 public:
  /// Finds the caller's device among those that the loader offers. For fewer `units` than it has, all
  /// is made on a sub-device.
  Context(const Caller& caller, std::uint32_t units);

  /// Builds the program and creates the kernel on first use. It lives until `forget`.
  const BuiltKernel& kernel(const std::string& source, const std::string& options, const std::string& name);

  /// Builds the program on first use.
  std::vector<std::string> kernel_names(const std::string& source, const std::string& options);

  /// Releases the program and its kernels, so that the next use builds it again.
  void forget(const std::string& source, const std::string& options) { programs_.erase({source, options}); }

  [[nodiscard]] Owned<cl_mem> make_buffer(cl_mem_flags flags, std::size_t bytes) const;
  [[nodiscard]] Owned<cl_command_queue> make_queue(cl_command_queue_properties properties) const;

 private:
  struct Program {
    Owned<cl_program> handle;
    std::map<std::string, BuiltKernel> kernels;
  };

  Program& program_for(const std::string& source, const std::string& options);
  [[nodiscard]] Owned<cl_program> build(const std::string& source, const std::string& options) const;

  const Caller& caller_;
  cl_device_id device_ = nullptr;
  Owned<cl_device_id> sub_device_;  ///< Released last, because PoCL doesn't retain it.
  Owned<cl_context> context_;
  std::map<std::pair<std::string, std::string>, Program> programs_;
};

}  // namespace cltare
