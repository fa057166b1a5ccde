#include "core/analysis/row.h"

#include <algorithm>

namespace cltare {
namespace {

constexpr std::size_t items_a_block = 16;
constexpr std::size_t blocks_a_block = 4;

Nanos length_of(const Item& item) {
  return item.activity.span.length();
}

/// Keeps the longest of the short items that begin in one pixel.
class Folder {
 public:
  Folder(Interval view, Nanos pixel) : view_(view), pixel_(pixel) {}

  void add(const Item& item) {
    const Interval& span = item.activity.span;
    if (span.end <= view_.begin || span.begin >= view_.end) return;
    const bool is_short = length_of(item) < pixel_;
    if (is_short && span.begin < pixel_end_) {
      if (length_of(item) > length_of(items.back())) items.back() = item;
      return;
    }
    items.push_back(item);
    // Pixels count from time 0, so that panning doesn't change which items are kept.
    pixel_end_ = is_short ? (span.begin / pixel_ + 1) * pixel_ : 0;
  }

  std::vector<Item> items;

 private:
  Interval view_;
  Nanos pixel_;
  Nanos pixel_end_ = 0;
};

}  // namespace

void Row::append(Item item) {
  Interval& span = item.activity.span;
  span.begin = std::max(span.begin, end());
  if (!span.empty()) items_.push_back(item);
}

void Row::make_index() {
  const auto sum_up = [](std::size_t count, std::size_t width, const auto& part_at) {
    std::vector<Block> blocks;
    blocks.reserve(count / width + 1);
    for (std::size_t index = 0; index < count; ++index) {
      const Block part = part_at(index);
      if (index % width == 0) blocks.push_back(part);
      blocks.back().span.end = part.span.end;
      if (length_of(part.longest) > length_of(blocks.back().longest)) blocks.back().longest = part.longest;
    }
    return blocks;
  };
  levels_.clear();
  levels_.push_back(sum_up(items_.size(), items_a_block, [&](std::size_t index) {
    return Block{items_[index].activity.span, items_[index]};
  }));
  while (levels_.back().size() > 1) {
    levels_.push_back(sum_up(levels_.back().size(), blocks_a_block,
                             [&](std::size_t index) { return levels_.back()[index]; }));
  }
}

std::vector<Item> Row::visible(Interval view, Nanos pixel) const {
  if (items_.empty()) return {};
  Folder folder(view, pixel);
  std::vector<std::pair<std::size_t, std::size_t>> to_visit{{levels_.size() - 1, 0}};
  while (!to_visit.empty()) {
    const auto [level, index] = to_visit.back();
    to_visit.pop_back();
    const Block& block = levels_[level][index];
    if (block.span.end <= view.begin || block.span.begin >= view.end) continue;
    if (block.span.length() <= pixel && block.span.begin >= view.begin && block.span.end <= view.end) {
      folder.add(block.longest);
    } else if (level == 0) {
      for (std::size_t item = index * items_a_block;
           item < std::min((index + 1) * items_a_block, items_.size()); ++item)
        folder.add(items_[item]);
    } else {
      for (std::size_t part = std::min((index + 1) * blocks_a_block, levels_[level - 1].size());
           part > index * blocks_a_block; --part)
        to_visit.emplace_back(level - 1, part - 1);
    }
  }
  return std::move(folder.items);
}

std::size_t Row::first_after(Nanos time) const {
  return std::ranges::partition_point(items_,
                                      [&](const Item& item) { return item.activity.span.end <= time; }) -
         items_.begin();
}

std::optional<Item> Row::near(Nanos time, Nanos reach) const {
  const std::size_t after = first_after(time);
  std::optional<Item> nearest;
  if (after < items_.size() && items_[after].activity.span.begin - time <= reach) {
    nearest = items_[after];
    reach = items_[after].activity.span.begin - time;
  }
  if (after > 0 && time - items_[after - 1].activity.span.end < reach) nearest = items_[after - 1];
  return nearest;
}

}  // namespace cltare
