// For vectors of millions of records, where copying them and touching new pages would take longer than the
// work.
#pragma once

#include <algorithm>
#include <vector>

namespace cltare {

/// Only advice, which the system may ignore.
void ask_for_huge_pages(void* memory, std::size_t bytes);

/// Gives the system what earlier stages freed, which the allocator would else keep.
void return_freed_memory();
/// Makes malloc map each large block anew, as it does until one is freed. Blocks that it reuses begin
/// elsewhere in a page, which changes a CPU's speed.
void map_large_blocks_afresh();

/// Under `ulimit -v`, even room that is never written counts.
bool is_address_space_limited();

/// Room that is never written takes no memory, so this grows in long strides.
template <class Value>
void make_room(std::vector<Value>& values, std::size_t extra) {
  if (values.capacity() - values.size() >= extra) return;
  constexpr std::size_t longest_stride = (std::size_t{512} << 20) / sizeof(Value);
  std::vector<Value> larger;
  // Small ones only double, since there can be many of them.
  const std::size_t growth =
      values.size() * sizeof(Value) < (1 << 20) || is_address_space_limited() ? 1 : 255;
  larger.reserve(values.size() + std::max(extra, std::min(growth * values.size(), longest_stride)));
  ask_for_huge_pages(larger.data(), larger.capacity() * sizeof(Value));
  larger.insert(larger.end(), std::make_move_iterator(values.begin()), std::make_move_iterator(values.end()));
  values.swap(larger);
}

template <class Value>
void push(std::vector<Value>& values, const Value& value) {
  if (values.size() == values.capacity()) make_room(values, 1);
  values.push_back(value);
}

}  // namespace cltare
