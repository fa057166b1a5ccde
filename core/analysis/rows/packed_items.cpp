#include "core/analysis/rows/packed_items.h"

#include "core/model/large_vector.h"

namespace cltare {

void PackedItems::append(const Item& item) {
  constexpr std::size_t longest_item = 32;
  if (bytes_.size() < end_.offset + longest_item) {
    const std::size_t extra = std::clamp<std::size_t>(bytes_.size(), longest_item, 4096);
    make_room(bytes_, extra);
    bytes_.resize(bytes_.size() + extra);
  }
  if (size_++ % items_per_block == 0) push(starts_, end_);
  const auto& [span, category, inferred] = item.activity;
  std::uint8_t* next = &bytes_[end_.offset];
  const auto write = [&](std::int64_t number) {
    std::uint64_t bits = (static_cast<std::uint64_t>(number) << 1) ^ static_cast<std::uint64_t>(number >> 63);
    for (; bits > 127; bits >>= 7) *next++ = static_cast<std::uint8_t>(bits | 128);
    *next++ = static_cast<std::uint8_t>(bits);
  };
  const std::int64_t step = std::int64_t{item.source} - end_.source;
  const bool follows = span.begin == end_.time && (step == 0 || step == 1);
  *next++ = static_cast<std::uint8_t>(category_unit * static_cast<int>(category) + (follows ? continues : 0) +
                                      (step == 1 ? has_next_source : 0) + (inferred ? is_inferred : 0) +
                                      (item.is_blocked ? is_blocked : 0));
  if (!follows) write(span.begin - end_.time);
  write(span.end - span.begin);
  if (!follows && step != 1) write(step);
  end_ = {static_cast<std::size_t>(next - bytes_.data()), span.end, item.source};
}

PackedItems::Cursor PackedItems::cursor_before(Nanos time) const {
  const auto after = std::ranges::lower_bound(starts_, time, {}, &Cursor::time);
  return after == starts_.begin() ? Cursor{} : *std::prev(after);
}

}  // namespace cltare
