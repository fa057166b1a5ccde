#pragma once

#include <functional>
#include <map>

#include "core/engine/queue_set.h"

namespace cltare {

/// Uploads, computes and downloads a part chunk by chunk, on three queues that overlap. Each region has a
/// buffer of its own, because OpenCL leaves it undefined to write a buffer that another queue is using.
class Pipeline {
 public:
  /// `pinned` is the part's memory on the host.
  Pipeline(const std::vector<Chunk>& chunks, const Operands& pinned, Precision precision);

  void make_buffers(const Context& context, CommandQueue& queue);
  [[nodiscard]] const Buffer& buffer(std::size_t chunk, Array array) const;

  /// `launch` enqueues one chunk's kernels on the main queue. The result is on the host when this returns.
  void run(QueueSet& queues, const std::function<void(std::size_t chunk)>& launch);

  void poison_results(CommandQueue& queue) const;
  void release(const Caller& caller);

 private:
  struct Block {
    Buffer buffer;
    std::size_t offset = 0;  ///< In bytes, like the pitch.
    std::size_t lines = 1;
    std::size_t pitch = 0;
    std::optional<CommandEvent> upload;  ///< In the current run.
  };

  Operands pinned_;
  std::map<std::pair<Array, ArrayRectangle>, Block> blocks_;
  std::vector<std::array<Block*, 3>> chunks_;  ///< Each one's A, B and C.
};

}  // namespace cltare
