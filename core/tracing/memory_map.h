#pragma once

#include <map>
#include <unordered_map>

#include "core/io/pool_records.h"
#include "core/model/records.h"

namespace cltare {

/// What is known about one process's memory. A command's record has only addresses and handles, and this says
/// what they mean.
class MemoryMap {
 public:
  void allocate(const pool::Allocation& allocation);
  void free(std::uint64_t address);
  void bind(std::uint64_t kernel, std::uint64_t index, std::uint64_t value);
  void unbind_all(std::uint64_t kernel) { unused_arguments_.erase(kernel); }

  /// Fills in the command's bytes and direction, whether its host memory is pageable, and what it uses first.
  void follow(ApiFunction function, const pool::Enqueue& enqueue, Command& command);

 private:
  struct Mapping {
    std::uint64_t bytes = 0;
    bool is_written = false;
  };

  void follow_mappings(const pool::Enqueue& enqueue, Command& command);
  void find_direction(const pool::Enqueue& enqueue, Command& command) const;
  void use_arguments(std::uint64_t kernel, Command& command);
  void use(std::uint64_t handle, Command& command);

  // Both are by address.
  std::map<std::uint64_t, Mapping> mappings_;
  std::map<std::uint64_t, pool::Allocation> unified_;
  /// Large buffers that no command has used. Drivers put off placing a buffer until one does.
  std::unordered_map<std::uint64_t, pool::Allocation> unused_;
  /// For each kernel, its arguments that are such buffers, by their index.
  std::unordered_map<std::uint64_t, std::map<std::uint64_t, std::uint64_t>> unused_arguments_;
};

}  // namespace cltare
