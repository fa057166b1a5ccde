// Finds the memories behind a kernel's arguments, and reads them.
#pragma once

#include <functional>

#include "core/layer/capture_notes.h"

namespace cltare::layer {

/// The constructor and `read` throw Refusal.
class CapturedMemories {
 public:
  /// Gives `capture` its arguments and its memories.
  CapturedMemories(cl_command_queue queue, const std::vector<NotedArgument>& arguments, Capture& capture);
  ~CapturedMemories();
  CapturedMemories(const CapturedMemories&) = delete;
  CapturedMemories& operator=(const CapturedMemories&) = delete;

  /// All of them, one after the other. No command that writes them may be running.
  void read(const std::function<void(std::string_view)>& take);

 private:
  struct MemoryRange {
    cl_mem object = nullptr;  ///< To read from. Null in shared virtual memory.
    cl_mem root = nullptr;    ///< That one, or the buffer of which it is a part.
    // Within the root, or else addresses.
    std::uint64_t origin = 0;  ///< Of the object.
    std::uint64_t begin = 0;
    std::uint64_t end = 0;
    std::optional<ImageLayout> image;
  };

  [[nodiscard]] MemoryRange range_of(const NotedArgument& noted, std::size_t index) const;
  void add(MemoryRange range);
  /// The next piece from `done` on.
  std::string_view read_piece(const MemoryRange& range, std::uint64_t done);
  void refuse_pointers(std::string_view bytes) const;

  cl_command_queue programs_queue_;
  std::map<std::uintptr_t, std::uint64_t> virtual_memory_;
  std::vector<MemoryRange> ranges_;
  std::string piece_;
  cl_command_queue queue_ = nullptr;
  cl_mem staging_ = nullptr;  ///< All goes through it, since the host may have no access to a buffer.
};

}  // namespace cltare::layer
