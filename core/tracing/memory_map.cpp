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

/// A pointer within such memory can lead to any other, so a launch may use all of it.
constexpr Access all_shared{.side = Access::Side::shared};

Access part_of(Access whole, const pool::Extent& extent, Access::Use use) {
  if (extent.length > 0 && whole.memory != MemoryId{})
    whole.range = {whole.range.begin + extent.offset, whole.range.begin + extent.offset + extent.length};
  whole.use = use;
  return whole;
}

bool takes_pointers(ApiFunction function) {
  using enum ApiFunction;
  return function == clEnqueueSVMMemcpy || function == clEnqueueSVMMemFill ||
         function == clEnqueueMemcpyINTEL || function == clEnqueueMemFillINTEL ||
         function == clEnqueueMemsetINTEL;
}

}  // namespace

void MemoryMap::allocate(const pool::Allocation& allocation, MemoryId id) {
  free(allocation.handle);
  if (allocation.kind >= Memory::host_memory) unified_[allocation.handle] = allocation;
  if (allocation.bytes >= mebibyte && allocation.kind != Memory::host_memory && allocation.parent == 0)
    unused_[allocation.handle] = allocation;
  if (allocation.kind >= Memory::virtual_memory) {
    (allocation.kind == Memory::device_memory ? has_device_memory_ : has_shared_memory_) = true;
    ++version_;
    return;
  }
  // An image's size need not cover its regions, so only a part of a buffer has an end.
  Buffer buffer{{.memory = id}, allocation.host_memory};
  if (allocation.parent != 0) {
    buffer = buffer_at(allocation.parent);
    buffer.whole = part_of(buffer.whole, {allocation.offset, allocation.bytes}, buffer.whole.use);
  } else if (allocation.host_memory != 0) {
    buffer.whole.range.end = allocation.bytes;
  }
  if (allocation.is_read_only != 0) buffer.whole.use = Access::Use::reads;
  buffers_[allocation.handle] = buffer;
}

void MemoryMap::free(std::uint64_t address) {
  unified_.erase(address);
  unused_.erase(address);
}

MemoryMap::Buffer MemoryMap::buffer_at(std::uint64_t handle) const {
  const auto known = buffers_.find(handle);
  return known != buffers_.end() ? known->second : Buffer{};
}

void MemoryMap::bind(std::uint64_t kernel, std::uint64_t index, std::uint64_t value) {
  Arguments& arguments = kernels_[kernel];
  Argument& argument = arguments.by_index[index];
  const auto buffer = buffers_.find(value);
  if (buffer == buffers_.end() ? argument.buffer || unused_.contains(value)
                               : !argument.buffer || argument.buffer->whole != buffer->second.whole)
    arguments.version = 0;
  argument = {value, buffer != buffers_.end() ? std::optional(buffer->second) : std::nullopt};
}

void MemoryMap::bind_pointer(std::uint64_t kernel, std::uint64_t index, std::uint64_t address) {
  bind(kernel, index, address);
  // Some devices can use any of the host's memory.
  if (address != 0 && range_at(unified_, address) == nullptr && !std::exchange(has_shared_memory_, true))
    ++version_;
}

std::uint64_t MemoryMap::digest_of_values(std::uint64_t kernel) const {
  std::uint64_t digest = 0;
  if (const auto known = kernels_.find(kernel); known != kernels_.end()) {
    for (const auto& [index, argument] : known->second.by_index)
      digest = (digest + (argument.buffer ? 0 : argument.value)) * 0x9E3779B97F4A7C15;
  }
  return digest;
}

void MemoryMap::follow(ApiFunction function, const pool::Enqueue& enqueue, Command& command,
                       BatchBuilder* builder) {
  if (function_info(function).launches()) {
    follow_launch(enqueue.kernel, command, builder);
    return;
  }
  for (const std::uint64_t buffer : enqueue.buffers) note_first_use(buffer, command);
  if (function == ApiFunction::clEnqueueMemcpyINTEL) find_direction(enqueue, command);
  if (builder != nullptr) command.accesses = builder->id_of(accesses_of(function, enqueue, command));
  if (enqueue.host_memory != 0) follow_mappings(enqueue, command);
}

void MemoryMap::follow_launch(std::uint64_t kernel, Command& command, BatchBuilder* builder) {
  Arguments& arguments = kernels_[kernel];
  if (arguments.version != version_) {
    for (const auto& [index, argument] : arguments.by_index) note_first_use(argument.value, command);
    if (builder == nullptr) return;
    arguments.accesses = builder->id_of(accesses_of_launch(arguments));
    arguments.version = version_;
  }
  command.accesses = arguments.accesses;
}

/// Adds the host's memory through which the program can see that part of the buffer.
void MemoryMap::add_shared(const Buffer& buffer, const Access& access, Accesses& list) const {
  const auto add = [&](ByteRange range) {
    list.push_back({range, host_, access.argument, access.use, Access::Side::shared});
  };
  if (buffer.host_memory != 0)
    add({buffer.host_memory + access.range.begin, buffer.host_memory + access.range.end});
  for (auto [at, end] = mapped_at_.equal_range(access.memory); at != end; ++at) {
    const Mapping& mapping = mappings_.at(at->second);
    if (mapping.source.overlaps(access)) add({at->second, at->second + mapping.bytes});
  }
}

MemoryMap::Accesses MemoryMap::accesses_of_launch(const Arguments& arguments) const {
  Accesses list;
  for (const auto& [index, argument] : arguments.by_index) {
    if (!argument.buffer) continue;
    Access access = argument.buffer->whole;
    access.argument = static_cast<std::uint16_t>(index);
    list.push_back(access);
    add_shared(*argument.buffer, access, list);
  }
  if (has_device_memory_) list.push_back({.memory = by_pointer_});
  if (has_shared_memory_) list.push_back(all_shared);
  return list;
}

Access MemoryMap::at_address(std::uint64_t address, std::uint64_t bytes, Access::Use use) const {
  const pool::Allocation* allocation = range_at(unified_, address);
  const bool is_devices = allocation != nullptr && allocation->kind == Memory::device_memory;
  return {{address, address + bytes},
          is_devices ? by_pointer_ : host_,
          0,
          use,
          is_devices ? Access::Side::device : Access::Side::host};
}

MemoryMap::Accesses MemoryMap::accesses_of_transfer(const pool::Enqueue& enqueue,
                                                    const Command& command) const {
  using enum Access::Use;
  const auto writing = [&](const pool::Extent& extent) {
    return extent.length == command.bytes ? overwrites : may_write;
  };
  const auto& [first, other, host] = enqueue.extents;
  const bool writes_first = command.kind == CommandKind::write || command.kind == CommandKind::fill;
  Accesses list{part_of(buffer_at(enqueue.buffers[0]).whole, first, writes_first ? writing(first) : reads)};
  if (command.kind == CommandKind::copy) {
    list.push_back(part_of(buffer_at(enqueue.buffers[1]).whole, other, writing(other)));
    add_shared(buffer_at(enqueue.buffers[1]), Access(list[1]), list);
  } else if (command.kind == CommandKind::map) {
    list.push_back(at_address(enqueue.host_memory, command.bytes, may_write));
    return list;
  } else if (command.kind != CommandKind::fill) {
    list.push_back(
        at_address(enqueue.host_memory + host.offset, host.length, writes_first ? reads : writing(host)));
  }
  add_shared(buffer_at(enqueue.buffers[0]), Access(list[0]), list);
  return list;
}

MemoryMap::Accesses MemoryMap::accesses_of(ApiFunction function, const pool::Enqueue& enqueue,
                                           const Command& command) const {
  using enum ApiFunction;
  if (function == clEnqueueMarker || function == clEnqueueMarkerWithWaitList ||
      function == clEnqueueMemAdviseINTEL || command.kind == CommandKind::barrier ||
      function_info(function).migrates())
    return {};
  if (takes_pointers(function)) {
    Accesses list{at_address(enqueue.buffers[1], command.bytes, Access::Use::overwrites)};
    if (enqueue.buffers[0] != 0)
      list.push_back(at_address(enqueue.buffers[0], command.bytes, Access::Use::reads));
    if (list[0].is_hosts()) std::ranges::reverse(list);
    return list;
  }
  if (command.kind == CommandKind::unmap && enqueue.buffers[0] != 0) {
    const auto mapping = mappings_.find(enqueue.host_memory);
    if (mapping == mappings_.end()) return {buffer_at(enqueue.buffers[0]).whole};
    return {part_of(mapping->second.source, {},
                    mapping->second.is_written ? Access::Use::may_write : Access::Use::reads)};
  }
  // What is left without a buffer, such as a native kernel or an exchange with OpenGL, can use anything.
  return enqueue.buffers[0] != 0 ? accesses_of_transfer(enqueue, command) : Accesses{{}, all_shared};
}

void MemoryMap::follow_mappings(const pool::Enqueue& enqueue, Command& command) {
  const std::uint64_t address = enqueue.host_memory;
  if (command.kind != CommandKind::map && command.kind != CommandKind::unmap) {
    command.is_pageable = range_at(mappings_, address) == nullptr && range_at(unified_, address) == nullptr;
    return;
  }
  ++version_;
  if (const auto ended = mappings_.extract(address)) {
    const auto [first, last] = mapped_at_.equal_range(ended.mapped().source.memory);
    mapped_at_.erase(std::find_if(first, last, [&](const auto& one) { return one.second == address; }));
    if (command.kind == CommandKind::unmap && ended.mapped().is_written) command.bytes = ended.mapped().bytes;
  }
  if (command.kind == CommandKind::unmap) return;
  const Access source = part_of(buffer_at(enqueue.buffers[0]).whole, enqueue.extents[0], Access::Use::reads);
  mappings_[address] = {command.bytes, enqueue.map_writes != 0, source};
  mapped_at_.emplace(source.memory, address);
  if (enqueue.map_reads == 0) command.bytes = 0;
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

void MemoryMap::note_first_use(std::uint64_t handle, Command& command) {
  const auto buffer = unused_.extract(handle);
  if (!buffer) return;
  const Memory kind = buffer.mapped().kind;
  const bool has_data = kind != Memory::empty_buffer && kind != Memory::device_memory;
  std::uint16_t& total = has_data ? command.new_data_mib : command.new_memory_mib;
  total =
      static_cast<std::uint16_t>(std::min<std::uint64_t>(total + buffer.mapped().bytes / mebibyte, 0xFFFF));
}

}  // namespace cltare
