#include "core/analysis/timeline/row.h"

#include <algorithm>

#include "core/model/large_vector.h"

namespace cltare {
namespace {

constexpr std::size_t blocks_per_block = 4;

Nanos length_of(const Item& item) {
  return item.activity.span.length();
}

/// Keeps the longest of the short items that begin in one pixel.
class PixelMerger {
 public:
  PixelMerger(Interval view, Nanos pixel) : view_(view), pixel_(pixel) {}

  void add(const Item& item) {
    // Most items end here, so this much stays small enough to be inlined.
    if (item.activity.span.begin >= pixel_end_ || length_of(item) > kept_length_) keep(item);
  }

  std::vector<Item> items;

 private:
  void keep(Item item) {
    const Interval& span = item.activity.span;
    if (span.end <= view_.begin || span.begin >= view_.end) return;
    kept_length_ = length_of(item);
    const bool is_short = kept_length_ < pixel_;
    if (is_short && span.begin < pixel_end_) {
      items.back() = item;
      return;
    }
    items.push_back(item);
    // Pixels count from time 0, so that panning doesn't change which items are kept.
    pixel_end_ = is_short ? (span.begin / pixel_ + 1) * pixel_ : 0;
  }

  Interval view_;
  Nanos pixel_;
  Nanos pixel_end_ = 0;
  Nanos kept_length_ = 0;
};

}  // namespace

void Row::append(Item item) {
  Interval& span = item.activity.span;
  span.begin = std::max(span.begin, end());
  if (span.empty()) return;
  if (items_.size() % PackedItems::items_per_block == 0) push(levels_[0], {span, item});
  levels_[0].back().add({span, item});
  items_.append(item);
}

void Row::Block::add(const Block& next) {
  span.end = next.span.end;
  if (length_of(next.longest) > length_of(longest)) longest = next.longest;
}

SharedRow Row::finish() && {
  while (levels_.back().size() > 1) {
    std::vector<Block> blocks;
    blocks.reserve(levels_.back().size() / blocks_per_block + 1);
    for (std::size_t index = 0; const Block& part : levels_.back()) {
      if (index++ % blocks_per_block == 0) blocks.push_back(part);
      blocks.back().add(part);
    }
    levels_.push_back(std::move(blocks));
  }
  return std::make_shared<const Row>(std::move(*this));
}

std::vector<Item> Row::visible(Interval view, Nanos pixel) const {
  if (empty()) return {};
  PixelMerger merger(view, pixel);
  std::vector<std::pair<std::size_t, std::size_t>> to_visit{{levels_.size() - 1, 0}};
  while (!to_visit.empty()) {
    const auto [level, index] = to_visit.back();
    to_visit.pop_back();
    const Block& block = levels_[level][index];
    if (block.span.end <= view.begin || block.span.begin >= view.end) continue;
    if (block.span.length() <= pixel && block.span.begin >= view.begin && block.span.end <= view.end) {
      merger.add(block.longest);
    } else if (level == 0) {
      for (auto cursor = items_.start_of(index); cursor.time < block.span.end;)
        merger.add(items_.read(cursor));
    } else {
      for (std::size_t part = std::min((index + 1) * blocks_per_block, levels_[level - 1].size());
           part > index * blocks_per_block; --part)
        to_visit.emplace_back(level - 1, part - 1);
    }
  }
  return std::move(merger.items);
}

std::optional<Item> Row::near(Nanos time, Nanos reach) const {
  std::optional<Item> nearest;
  walk_from(time, [&](const Item& item) {
    const Interval& span = item.activity.span;
    if (const Nanos distance = std::max<Nanos>({span.begin - time, time - span.end + 1, 0});
        distance <= reach) {
      nearest = item;
      reach = distance;
    }
    return span.end <= time;
  });
  return nearest;
}

}  // namespace cltare
