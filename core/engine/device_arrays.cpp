#include "core/engine/device_arrays.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace cltare {
namespace {

constexpr cl_map_flags read_and_write = CL_MAP_READ | CL_MAP_WRITE;

}  // namespace

DeviceArrays::DeviceArrays(const Caller& caller, const Context& context, CommandQueue& queue,
                           Transfer transfer, const std::vector<HostArray>& arrays)
    : caller_(caller),
      context_(context),
      queue_(queue),
      transfer_(transfer),
      // A driver stages pageable memory before START and after END. Only a blocking call shows that time as
      // the transfer's.
      blocks_(!is_pinned(transfer) && !caller.device().shares_host_memory ? CL_TRUE : CL_FALSE) {
  for (const HostArray& array : arrays) {
    Slot& slot =
        slots_.emplace_back(Slot{array, {.name = array.name, .bytes = array.bytes(), .image = array.image}});
    std::span<std::byte> staged;
    if (array.bytes() > 0 && is_pinned(transfer)) {
      const std::size_t bytes = array.input.size() + array.output.size();
      slot.pinned = {array.name, bytes,
                     context.make_buffer(CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes)};
      slot.buffer.has_pinned_host_memory = true;
      staged = slot.pinned_memory = queue.map(slot.pinned, CommandKind::pin, read_and_write, CL_FALSE);
    } else if (transfer == Transfer::mapped && !array.image) {
      // Not the host's arrays themselves: a part of them may be unaligned, and two devices can't both own B.
      slot.wrapped = HostMemory(array.bytes());
      staged = slot.wrapped.bytes();
    }
    if (staged.empty()) continue;
    slot.staged_input = staged.first(array.input.size());
    slot.staged_output = staged.last(array.output.size());
  }
  if (is_pinned(transfer)) queue.finish();
}

void DeviceArrays::stage_inputs() {
  for (const Slot& slot : slots_) {
    poison(slot.staged_output);
    std::ranges::copy(slot.host.input.first(slot.staged_input.size()), slot.staged_input.begin());
  }
}

void DeviceArrays::make_buffers() {
  for (Slot& slot : slots_) {
    Buffer& buffer = slot.buffer;
    if (buffer.bytes == 0) continue;
    buffer.handle =
        buffer.image ? context_.make_image(*buffer.image, buffer.bytes)
                     : context_.make_buffer(CL_MEM_READ_WRITE | (slot.is_mapped() ? CL_MEM_USE_HOST_PTR : 0),
                                            buffer.bytes, slot.wrapped.bytes().data());
  }
  // Drivers allocate on first use. Touching each buffer now keeps that cost out of the first upload and the
  // first kernel, and it leaves C poisoned. Mapped inputs already hold their data.
  for (const Slot& slot : slots_) {
    if (slot.buffer.handle && !slot.buffer.image && (!slot.is_mapped() || slot.host.input.empty()))
      queue_.poison(slot.buffer, CommandKind::first_touch);
  }
}

const void* DeviceArrays::handle_for(const KernelArgument& argument) {
  if (argument.kind == KernelArgument::Kind::sampler) {
    Owned<cl_sampler>& sampler = samplers_[&argument];
    if (!sampler) sampler = context_.make_sampler(argument);
    return sampler.get();
  }
  if (argument.kind != KernelArgument::Kind::memory) return nullptr;
  const Buffer& whole = slots_.at(argument.memory).buffer;
  if (argument.offset == 0) return whole.handle.get();
  Owned<cl_mem>& part = sub_buffers_[&argument];
  if (!part) {
    const cl_buffer_region region{argument.offset, argument.bytes};
    part = caller_.create(CLTARE_CL(clReleaseMemObject), CLTARE_CL(clCreateSubBuffer), whole.handle.get(),
                          cl_mem_flags{0}, cl_buffer_create_type{CL_BUFFER_CREATE_TYPE_REGION}, &region);
  }
  return part.get();
}

void DeviceArrays::upload(CommandQueue& queue, const Slot& slot) const {
  const std::span input = slot.host.input;
  if (input.empty()) return;
  if (!slot.is_mapped()) {
    queue.write(slot.buffer, slot.staged_input.empty() ? input.data() : slot.staged_input.data(), blocks_);
    return;
  }
  // A program would make its input between these two. Here it is in that memory already, unless the kernel
  // has changed it.
  constexpr cl_map_flags flags = CL_MAP_WRITE_INVALIDATE_REGION;
  const bool refills = slot.is_changed_in_place();
  const std::span memory = queue.map(slot.buffer, CommandKind::map, flags, refills ? CL_TRUE : blocks_);
  if (refills) std::ranges::copy(input, memory.begin());
  queue.unmap(slot.buffer, CommandKind::unmap, flags, memory.data());
}

void DeviceArrays::upload(CommandQueue& queue) {
  if (leaves_data_in_place()) return;
  for (Slot& slot : slots_) unmap_result(queue, slot);
  for (const Slot& slot : slots_) upload(queue, slot);
}

void DeviceArrays::restore_inputs() {
  for (const Slot& slot : slots_) {
    if (slot.is_changed_in_place()) upload(queue_, slot);
  }
  queue_.finish();
}

void DeviceArrays::download(CommandQueue& queue) {
  owes_download_ = leaves_data_in_place();
  has_first_result_ = true;
  for (Slot& slot : slots_) {
    if (owes_download_ || slot.host.output.empty()) continue;
    if (slot.is_mapped()) {
      slot.mapped_result = queue.map(slot.buffer, CommandKind::map, CL_MAP_READ, blocks_).data();
    } else {
      queue.read(slot.buffer, (slot.staged_output.empty() ? slot.host.output : slot.staged_output).data(),
                 blocks_);
    }
  }
}

void DeviceArrays::unmap_result(CommandQueue& queue, Slot& slot) {
  if (std::byte* memory = std::exchange(slot.mapped_result, nullptr))
    queue.unmap(slot.buffer, CommandKind::unmap, CL_MAP_READ, memory);
}

std::optional<std::uint64_t> DeviceArrays::find_stray_write(const Slot& slot) const {
  const std::span input = slot.host.input;
  const HostMemory room(slot.buffer.image ? input.size() : std::min(input.size(), std::size_t{4} << 20));
  for (std::size_t done = 0; done < input.size(); done += room.bytes().size()) {
    const std::span piece = room.bytes().first(std::min(room.bytes().size(), input.size() - done));
    queue_.read_part(slot.buffer, done, piece);
    if (std::memcmp(piece.data(), &input[done], piece.size()) != 0)
      return done + (std::ranges::mismatch(piece, input.subspan(done)).in1 - piece.begin());
  }
  return std::nullopt;
}

void DeviceArrays::hand_over(Slot& slot) {
  if (owes_download_) queue_.read(slot.buffer, slot.host.output.data(), CL_TRUE);
  std::ranges::copy(slot.staged_output, slot.host.output.begin());
  if (slot.is_mapped()) {
    unmap_result(queue_, slot);
    const std::span memory = queue_.map(slot.buffer, CommandKind::map, CL_MAP_WRITE, CL_TRUE);
    poison(memory);
    queue_.unmap(slot.buffer, CommandKind::unmap, CL_MAP_WRITE, memory.data());
  } else {
    poison(slot.staged_output);
    if (slot.buffer.handle && slot.host.input.empty()) queue_.poison(slot.buffer, CommandKind::fill);
  }
}

void DeviceArrays::hand_over_result() {
  for (Slot& slot : slots_) {
    if (slot.host.stray_write != nullptr) *slot.host.stray_write = find_stray_write(slot);
    if (!slot.host.output.empty()) hand_over(slot);
  }
  owes_download_ = false;
  queue_.finish();
}

void DeviceArrays::release() {
  const bool has_maps = is_pinned(transfer_) || std::ranges::any_of(slots_, &Slot::mapped_result);
  for (Slot& slot : slots_) {
    unmap_result(queue_, slot);
    if (slot.pinned.handle)
      queue_.unmap(slot.pinned, CommandKind::unpin, read_and_write, slot.pinned_memory.data());
  }
  if (has_maps) queue_.finish();
  sub_buffers_.clear();
  samplers_.clear();
  for (Slot& slot : slots_) {
    caller_.release(slot.pinned.handle);
    caller_.release(slot.buffer.handle);
  }
}

}  // namespace cltare
