#include "core/tracing/memory_map.h"

namespace cltare {
namespace {

using Memory = pool::Allocation::Kind;

constexpr std::uint64_t mebibyte = 1 << 20;

/// Null if no range holds the address.
template <class Range>
const Range* range_at(const std::map<std::uint64_t, Range>& ranges, std::uint64_t address) {
  const auto after = ranges.upper_bound(address);
  if (after == ranges.begin()) return nullptr;
  const auto& [begin, range] = *std::prev(after);
  return address - begin < range.bytes ? &range : nullptr;
}

}  // namespace

void MemoryMap::allocate(const pool::Allocation& allocation) {
  free(allocation.handle);
  if (allocation.kind >= Memory::host_memory) unified_[allocation.handle] = allocation;
  if (allocation.bytes >= mebibyte && allocation.kind != Memory::host_memory)
    unused_[allocation.handle] = allocation;
}

void MemoryMap::free(std::uint64_t address) {
  unified_.erase(address);
  unused_.erase(address);
}

void MemoryMap::bind(std::uint64_t kernel, std::uint64_t index, std::uint64_t value) {
  if (unused_.contains(value)) {
    unused_arguments_[kernel][index] = value;
  } else if (const auto known = unused_arguments_.find(kernel); known != unused_arguments_.end()) {
    known->second.erase(index);
  }
}

void MemoryMap::follow(ApiFunction function, const pool::Enqueue& enqueue, Command& command) {
  for (const std::uint64_t buffer : enqueue.buffers) use(buffer, command);
  if (command.kind == CommandKind::kernel) use_arguments(enqueue.kernel, command);
  if (function == ApiFunction::clEnqueueMemcpyINTEL) find_direction(enqueue, command);
  if (enqueue.host_memory != 0) follow_mappings(enqueue, command);
}

void MemoryMap::follow_mappings(const pool::Enqueue& enqueue, Command& command) {
  const std::uint64_t address = enqueue.host_memory;
  if (command.kind == CommandKind::map) {
    mappings_[address] = {command.bytes, enqueue.map_writes != 0};
    if (enqueue.map_reads == 0) command.bytes = 0;
  } else if (command.kind == CommandKind::unmap) {
    if (const auto ended = mappings_.extract(address); ended && ended.mapped().is_written)
      command.bytes = ended.mapped().bytes;
  } else {
    command.is_pageable = range_at(mappings_, address) == nullptr && range_at(unified_, address) == nullptr;
  }
}

/// Shared memory counts as the device's, since programs give it to kernels.
void MemoryMap::find_direction(const pool::Enqueue& enqueue, Command& command) const {
  const pool::Allocation* from = range_at(unified_, enqueue.buffers[0]);
  const pool::Allocation* to = range_at(unified_, enqueue.buffers[1]);
  const auto is_hosts = [](const auto* end) { return end == nullptr || end->kind == Memory::host_memory; };
  if (is_hosts(from) == is_hosts(to)) return;
  command.kind = is_hosts(from) ? CommandKind::write : CommandKind::read;
  command.is_pageable = from == nullptr || to == nullptr;
}

void MemoryMap::use_arguments(std::uint64_t kernel, Command& command) {
  const auto arguments = unused_arguments_.extract(kernel);
  if (!arguments) return;
  for (const auto& [index, handle] : arguments.mapped()) use(handle, command);
}

void MemoryMap::use(std::uint64_t handle, Command& command) {
  const auto buffer = unused_.extract(handle);
  if (!buffer) return;
  const Memory kind = buffer.mapped().kind;
  const bool has_data = kind == Memory::filled_buffer || kind == Memory::shared_memory;
  std::uint16_t& total = has_data ? command.new_data_mib : command.new_memory_mib;
  total =
      static_cast<std::uint16_t>(std::min<std::uint64_t>(total + buffer.mapped().bytes / mebibyte, 0xFFFF));
}

}  // namespace cltare
