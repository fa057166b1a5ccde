#pragma once

#include <map>
#include <unordered_map>

#include "core/io/pool_records.h"
#include "core/model/batch_builder.h"

namespace cltare {

/// What is known about one process's memory. A command's record has only addresses and handles, and this says
/// what they mean.
class MemoryMap {
 public:
  /// It takes this id for the process's own memory, and the next for all that devices address by pointers.
  explicit MemoryMap(MemoryId host)
      : host_(host), by_pointer_(MemoryId{static_cast<std::uint32_t>(host) + 1}) {}

  /// A sub-buffer keeps its parent's id.
  void allocate(const pool::Allocation& allocation, MemoryId id);
  void free(std::uint64_t address);
  [[nodiscard]] MemoryId id_of(std::uint64_t handle) const { return buffer_at(handle).whole.memory; }

  void bind(std::uint64_t kernel, std::uint64_t index, std::uint64_t value);
  void bind_pointer(std::uint64_t kernel, std::uint64_t index, std::uint64_t address);
  void unbind_all(std::uint64_t kernel) { kernels_.erase(kernel); }
  void clone(std::uint64_t kernel, std::uint64_t original) {
    kernels_[kernel] = Arguments(kernels_[original]);
  }

  /// Fills in the command's bytes and direction, whether its host memory is pageable, and what it uses first.
  /// With a `builder`, also its accesses.
  void follow(ApiFunction function, const pool::Enqueue& enqueue, Command& command, BatchBuilder* builder);
  /// Of the kernel's arguments that are not memory.
  std::uint64_t digest_of_values(std::uint64_t kernel) const;

 private:
  struct Buffer {
    Access whole;                   ///< As a kernel may use it.
    std::uint64_t host_memory = 0;  ///< That it uses as its own, or 0.
  };
  struct Mapping {
    std::uint64_t bytes = 0;
    bool is_written = false;
    Access source;
  };
  struct Argument {
    std::uint64_t value = 0;
    std::optional<Buffer> buffer;
  };
  struct Arguments {
    std::map<std::uint64_t, Argument> by_index;
    // The list stands until an argument or the `version_` changes.
    AccessId accesses{};
    std::uint64_t version = 0;
  };
  using Accesses = std::vector<Access>;

  /// One that was not seen being made can be any.
  [[nodiscard]] Buffer buffer_at(std::uint64_t handle) const;
  [[nodiscard]] Access at_address(std::uint64_t address, std::uint64_t bytes, Access::Use use) const;
  void add_shared(const Buffer& buffer, const Access& access, Accesses& list) const;
  [[nodiscard]] Accesses accesses_of_launch(const Arguments& arguments) const;
  [[nodiscard]] Accesses accesses_of_transfer(const pool::Enqueue& enqueue, const Command& command) const;
  [[nodiscard]] Accesses accesses_of(ApiFunction function, const pool::Enqueue& enqueue,
                                     const Command& command) const;
  void follow_launch(std::uint64_t kernel, Command& command, BatchBuilder* builder);
  void follow_mappings(const pool::Enqueue& enqueue, Command& command);
  void find_direction(const pool::Enqueue& enqueue, Command& command) const;
  void note_first_use(std::uint64_t handle, Command& command);

  MemoryId host_;
  MemoryId by_pointer_;
  bool has_shared_memory_ = false;
  bool has_device_memory_ = false;
  std::uint64_t version_ = 1;
  std::unordered_map<std::uint64_t, Buffer> buffers_;
  std::unordered_map<std::uint64_t, Arguments> kernels_;
  // Both are by address.
  std::map<std::uint64_t, Mapping> mappings_;
  std::map<std::uint64_t, pool::Allocation> unified_;
  std::multimap<MemoryId, std::uint64_t> mapped_at_;
  /// Large buffers that no command has used. Drivers put off placing a buffer until one does.
  std::unordered_map<std::uint64_t, pool::Allocation> unused_;
};

}  // namespace cltare
