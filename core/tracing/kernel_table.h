#pragma once

#include <map>
#include <unordered_map>

#include "core/model/batch_builder.h"
#include "core/tracing/body_reader.h"

namespace cltare {

/// What is known about one process's programs, kernels and command buffers, by their handles.
class KernelTable {
 public:
  /// It can also stand for a command buffer, which is one command to the driver.
  struct Kernel {
    std::string text;
    std::uint32_t build = 0;
    std::uint64_t digest = 0;
    std::string options;
    std::vector<pool::KernelMemory> memory;                  ///< On each device.
    std::map<std::uint64_t, std::uint64_t> local_arguments;  ///< Their bytes, by index.
    NameId name{};  ///< Given at its first launch, when the text is whole.
    // Of its last launch. The variant is cleared when an argument changes it.
    DetailId variant{};
    std::uint64_t device = 0;
    bool is_command_buffer = false;
    std::vector<std::string> buffered;  ///< The names of a command buffer's kernels, each once.
    std::uint64_t queue = 0;            ///< A command buffer's own.
  };

  // `version` is new each time.
  void add_program(std::uint64_t handle, std::uint64_t digest, std::uint32_t version);
  /// Gives a digest of the program's text and the options.
  std::uint64_t build(std::uint64_t handle, const std::string& options, std::uint32_t version);
  void add_kernel(std::uint64_t handle, std::uint64_t program, std::string name);
  /// Takes a record of any other type that tells of a kernel or a command buffer.
  void add(pool::Type type, BodyReader body);

  /// Null if it is not known.
  Kernel* find(std::uint64_t handle);
  static NameId name_of(Kernel& kernel, BatchBuilder& builder);
  static DetailId variant_of(Kernel& kernel, std::uint64_t device, BatchBuilder& builder);

 private:
  struct BuiltProgram {
    std::uint64_t text_digest = 0;
    std::uint32_t build = 0;
    std::uint64_t digest = 0;
    std::string options;
  };

  std::unordered_map<std::uint64_t, Kernel> kernels_;
  std::unordered_map<std::uint64_t, BuiltProgram> programs_;
};

/// A name must fit in a frame of the file. A digest keeps apart those that are cut. None for empty text.
NameId id_of_long_text(const std::string& text, BatchBuilder& builder);

}  // namespace cltare
