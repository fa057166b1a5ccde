#include "core/engine/pipeline.h"

namespace cltare {

Pipeline::Pipeline(const std::vector<Chunk>& chunks, const Operands& pinned, Precision precision)
    : pinned_(pinned) {
  const std::size_t bytes = element_bytes(precision);
  const auto block_for = [&](Array array, const char* name, const ArrayRectangle& region) {
    Block block{{name, region.length * region.lines * bytes, {}, true},
                region.first * bytes,
                static_cast<std::size_t>(region.lines),
                region.pitch * bytes};
    return &blocks_.try_emplace({array, region}, std::move(block)).first->second;
  };
  for (const Chunk& chunk : chunks) {
    chunks_.push_back({block_for(Array::a, "A", chunk.a), block_for(Array::b, "B", chunk.b),
                       block_for(Array::c, "C", chunk.c)});
  }
}

void Pipeline::make_buffers(const Context& context, CommandQueue& queue) {
  for (auto& [place, block] : blocks_) {
    if (block.buffer.bytes == 0) continue;
    block.buffer.handle = context.make_buffer(CL_MEM_READ_WRITE, block.buffer.bytes);
    queue.poison(block.buffer, CommandKind::first_touch);
  }
}

const Buffer& Pipeline::buffer(std::size_t chunk, Array array) const {
  return chunks_[chunk].at(static_cast<std::size_t>(array))->buffer;
}

void Pipeline::run(QueueSet& queues, const std::function<void(std::size_t chunk)>& launch) {
  CommandQueue& uploads = queues[QueueRole::upload];
  CommandQueue& kernels = queues[QueueRole::main];
  CommandQueue& downloads = queues[QueueRole::download];
  for (auto& [place, block] : blocks_) block.upload.reset();

  // All at once, since a launch can block: on a display's GPU, or where the driver runs it inside the call.
  const auto upload = [&](Block& block, std::span<const std::byte> array) {
    if (block.upload || !block.buffer.handle) return;
    uploads.write_lines(block.buffer, &array[block.offset], block.lines, block.pitch);
    block.upload = uploads.last();
    uploads.flush();
  };
  for (const auto& [a, b, c] : chunks_) {
    upload(*a, pinned_.a);
    upload(*b, pinned_.b);
  }

  for (std::size_t chunk = 0; chunk < chunks_.size(); ++chunk) {
    const auto& [a, b, c] = chunks_[chunk];
    for (const Block* input : {a, b}) {
      if (input->upload) kernels.await(*input->upload);
    }
    launch(chunk);
    kernels.flush();
    downloads.await(kernels.last());
    downloads.read_lines(c->buffer, &pinned_.c[c->offset], c->lines, c->pitch);
    downloads.flush();
  }
  for (CommandQueue* queue : {&downloads, &kernels, &uploads}) queue->finish();
}

void Pipeline::poison_results(CommandQueue& queue) const {
  for (const auto& [a, b, c] : chunks_) queue.poison(c->buffer, CommandKind::fill);
}

void Pipeline::release(const Caller& caller) {
  for (auto& [place, block] : blocks_) caller.release(block.buffer.handle);
}

}  // namespace cltare
