#include "core/engine/device_arrays.h"

#include <algorithm>
#include <utility>

namespace cltare {
namespace {

constexpr cl_map_flags read_and_write = CL_MAP_READ | CL_MAP_WRITE;

}  // namespace

DeviceArrays::DeviceArrays(const Caller& caller, const Context& context, CommandQueue& queue,
                           Transfer transfer, const Operands& operands)
    : caller_(caller),
      context_(context),
      queue_(queue),
      transfer_(transfer),
      operands_(operands),
      // A driver stages pageable memory before START and after END. Only a blocking call shows that time as
      // the transfer's.
      blocks_(!is_pinned(transfer) && !caller.device().shares_host_memory ? CL_TRUE : CL_FALSE),
      slots_{Slot{{"A", operands.a.size()}}, Slot{{"B", operands.b.size()}}, Slot{{"C", operands.c.size()}}} {
  for (Slot& slot : slots_) {
    const std::size_t bytes = slot.buffer.bytes;
    if (bytes > 0 && is_pinned(transfer)) {
      slot.pinned = {slot.buffer.name, bytes,
                     context.make_buffer(CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes)};
      slot.buffer.has_pinned_host_memory = true;
      slot.staged = queue.map(slot.pinned, CommandKind::pin, read_and_write, CL_FALSE);
    } else if (transfer == Transfer::mapped) {
      // Not the host's arrays themselves: a part of them may be unaligned, and two devices can't both own B.
      slot.wrapped = HostMemory(bytes);
      slot.staged = slot.wrapped.bytes();
    }
  }
  if (is_pinned(transfer)) queue.finish();
}

void DeviceArrays::stage_inputs() {
  auto& [a, b, c] = slots_;
  if (c.staged.empty()) return;
  std::ranges::copy(operands_.a, a.staged.begin());
  std::ranges::copy(operands_.b, b.staged.begin());
  poison(c.staged);
}

void DeviceArrays::make_buffers() {
  const bool is_mapped = transfer_ == Transfer::mapped;
  for (Slot& slot : slots_) {
    if (slot.buffer.bytes == 0) continue;
    slot.buffer.handle = context_.make_buffer(CL_MEM_READ_WRITE | (is_mapped ? CL_MEM_USE_HOST_PTR : 0),
                                              slot.buffer.bytes, slot.wrapped.bytes().data());
  }
  // Drivers allocate on first use. Touching each buffer now keeps that cost out of the first upload and the
  // first kernel, and it leaves C poisoned. Mapped inputs already hold their data.
  for (const Slot& slot : slots_) {
    if (slot.buffer.handle && (!is_mapped || &slot == &slots_.back()))
      queue_.poison(slot.buffer, CommandKind::first_touch);
  }
}

void DeviceArrays::upload(CommandQueue& queue, const Slot& slot, std::span<const std::byte> input) const {
  if (input.empty()) return;
  if (transfer_ != Transfer::mapped) {
    queue.write(slot.buffer, slot.staged.empty() ? input.data() : slot.staged.data(), blocks_);
    return;
  }
  // A program would make its input between these two. Here it is in that memory already.
  constexpr cl_map_flags flags = CL_MAP_WRITE_INVALIDATE_REGION;
  queue.unmap(slot.buffer, CommandKind::unmap, flags,
              queue.map(slot.buffer, CommandKind::map, flags, blocks_).data());
}

void DeviceArrays::upload(CommandQueue& queue) {
  if (leaves_data_in_place()) return;
  unmap_result(queue);
  upload(queue, slots_[0], operands_.a);
  upload(queue, slots_[1], operands_.b);
}

void DeviceArrays::download(CommandQueue& queue) {
  const Slot& c = slots_.back();
  if (leaves_data_in_place()) {
    owes_download_ = true;
  } else if (transfer_ == Transfer::mapped) {
    mapped_result_ = queue.map(c.buffer, CommandKind::map, CL_MAP_READ, blocks_).data();
  } else {
    queue.read(c.buffer, c.staged.empty() ? operands_.c.data() : c.staged.data(), blocks_);
  }
  has_first_result_ = true;
}

void DeviceArrays::unmap_result(CommandQueue& queue) {
  if (std::byte* memory = std::exchange(mapped_result_, nullptr)) {
    queue.unmap(slots_.back().buffer, CommandKind::unmap, CL_MAP_READ, memory);
  }
}

void DeviceArrays::hand_over_result() {
  const Slot& c = slots_.back();
  if (std::exchange(owes_download_, false)) queue_.read(c.buffer, operands_.c.data(), CL_TRUE);
  std::ranges::copy(c.staged, operands_.c.begin());
  if (transfer_ == Transfer::mapped) {
    unmap_result(queue_);
    const std::span memory = queue_.map(c.buffer, CommandKind::map, CL_MAP_WRITE, CL_TRUE);
    poison(memory);
    queue_.unmap(c.buffer, CommandKind::unmap, CL_MAP_WRITE, memory.data());
  } else {
    poison(c.staged);
    if (c.buffer.handle) queue_.poison(c.buffer, CommandKind::fill);
  }
  queue_.finish();
}

void DeviceArrays::release() {
  const bool has_maps = is_pinned(transfer_) || mapped_result_ != nullptr;
  unmap_result(queue_);
  for (const Slot& slot : slots_) {
    if (slot.pinned.handle) queue_.unmap(slot.pinned, CommandKind::unpin, read_and_write, slot.staged.data());
  }
  if (has_maps) queue_.finish();
  for (Slot& slot : slots_) {
    caller_.release(slot.pinned.handle);
    caller_.release(slot.buffer.handle);
  }
}

}  // namespace cltare
