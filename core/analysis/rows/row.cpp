#include "core/analysis/rows/row.h"

#include <algorithm>
#include <utility>

#include "core/model/large_vector.h"

namespace cltare {
namespace {

constexpr std::size_t blocks_per_leaf = 3;
constexpr std::size_t items_per_leaf = blocks_per_leaf * PackedItems::items_per_block;
constexpr std::size_t children_per_node = 4;
constexpr std::size_t items_per_chapter = 4096;

Nanos length_of(const Item& item) {
  return item.activity.span.length();
}

void add_time(Summary& summary, const Item& item, Nanos time) {
  summary.times[Summary::slot_of(item)] += static_cast<float>(time);
}

void add_times(Summary& summary, const Summary& more, double share) {
  for (std::size_t index = 0; index < more.times.size(); ++index)
    summary.times[index] += more.times[index] * static_cast<float>(share);
}

void add_count(Summary& summary, std::uint32_t count, const Item& longest) {
  summary.count += count;
  if (length_of(longest) > length_of(summary.longest)) summary.longest = longest;
}

/// `tallies` are sorted by name.
Tally& tally_of(std::vector<Tally>& tallies, std::uint32_t name, const Item& example) {
  const auto found = std::ranges::lower_bound(tallies, name, {}, &Tally::name);
  return found != tallies.end() && found->name == name ? *found
                                                       : *tallies.insert(found, {name, 0, 0, example});
}

/// A call can have several items, of which only the first counts.
void add_item(Tally& tally, const Item& item, bool is_first_part) {
  tally.count += is_first_part ? 1 : 0;
  tally.time += item.is_blocked ? 0 : length_of(item);
}

/// Takes items and summaries in time order.
class PictureMaker {
 public:
  PictureMaker(Interval view, Nanos column, Nanos least_box)
      : view_(view), column_(column), least_box_(least_box) {}

  void add(const Item& item) {
    const Interval& span = item.activity.span;
    if (span.end <= view_.begin || span.begin >= view_.end) return;
    if (span.length() >= least_box_) {
      picture.boxes.push_back(item);
      return;
    }
    Nanos time = std::max(span.begin, view_.begin);
    add_count(column_at(time), 1, item);
    while (time < std::min(span.end, view_.end)) {
      Summary& column = column_at(time);
      add_time(column, item, std::min(span.end, column.span.end) - time);
      time = column.span.end;
    }
  }

  /// It is no wider than a column, and is taken to be even within itself.
  void add(const Summary& node) {
    Summary& first = column_at(node.span.begin);
    add_count(first, node.count, node.longest);
    const double share = fraction(overlap(node.span, first.span).length(), node.span.length());
    add_times(first, node, share);
    if (share < 1) add_times(column_at(node.span.end - 1), node, 1 - share);
  }

  RowPicture picture;

 private:
  Summary& column_at(Nanos time) {
    if (picture.columns.empty() || time >= picture.columns.back().span.end) {
      const Nanos begin = time / column_ * column_;
      picture.columns.push_back({{begin, begin + column_}});
    }
    return picture.columns.back();
  }

  Interval view_;
  Nanos column_;
  Nanos least_box_;
};

}  // namespace

void Row::append(Item item, std::uint32_t name) {
  Interval& span = item.activity.span;
  span.begin = std::max(span.begin, end());
  if (span.empty()) return;
  if (items_.size() % items_per_leaf == 0) push(levels_[0], {span});
  Summary& leaf = levels_[0].back();
  leaf.span.end = span.end;
  add_time(leaf, item, span.length());
  add_count(leaf, 1, item);
  if (items_.size() % items_per_chapter == 0) chapters_.push_back({span});
  chapters_.back().begins.end = span.begin + 1;
  add_item(tally_of(chapters_.back().tallies, name, item), item,
           empty() || items_.end().source != item.source);
  items_.append(item);
}

SharedRow Row::finish() && {
  while (levels_.back().size() > 1) {
    std::vector<Summary> nodes;
    nodes.reserve(levels_.back().size() / children_per_node + 1);
    for (std::size_t index = 0; const Summary& child : levels_.back()) {
      if (index++ % children_per_node == 0) nodes.push_back({child.span});
      nodes.back().span.end = child.span.end;
      add_times(nodes.back(), child, 1);
      add_count(nodes.back(), child.count, child.longest);
    }
    levels_.push_back(std::move(nodes));
  }
  return std::make_shared<const Row>(std::move(*this));
}

RowPicture Row::picture(Interval view, Nanos column, Nanos least_box) const {
  if (empty()) return {};
  view = {std::max<Nanos>(view.begin, 0) / column * column, (view.end / column + 1) * column};
  PictureMaker maker(view, column, least_box);
  std::vector<std::pair<std::size_t, std::size_t>> to_visit{{levels_.size() - 1, 0}};
  while (!to_visit.empty()) {
    const auto [level, index] = to_visit.back();
    to_visit.pop_back();
    const Summary& node = levels_[level][index];
    if (node.span.end <= view.begin || node.span.begin >= view.end) continue;
    if (node.span.length() < column && node.span.begin >= view.begin && node.span.end <= view.end) {
      maker.add(node);
    } else if (level == 0) {
      for (auto cursor = items_.start_of(index * blocks_per_leaf); cursor.time < node.span.end;)
        maker.add(items_.read(cursor));
    } else {
      for (std::size_t child = std::min((index + 1) * children_per_node, levels_[level - 1].size());
           child > index * children_per_node; --child)
        to_visit.emplace_back(level - 1, child - 1);
    }
  }
  return std::move(maker.picture);
}

std::vector<Tally> Row::tallies(Interval span,
                                const std::function<std::uint32_t(const Item&)>& name_of) const {
  std::vector<Tally> all;
  auto chapter =
      std::ranges::upper_bound(chapters_, span.begin, {}, [](const Chapter& one) { return one.begins.end; });
  for (; chapter != chapters_.end() && chapter->begins.begin < span.end; ++chapter) {
    const Interval part = overlap(chapter->begins, span);
    if (part == chapter->begins) {
      for (const Tally& more : chapter->tallies) {
        Tally& tally = tally_of(all, more.name, more.example);
        tally.count += more.count;
        tally.time += more.time;
      }
      continue;
    }
    std::optional<std::uint32_t> previous;
    walk_from(part.begin, [&](const Item& item) {
      const bool is_first_part = std::exchange(previous, item.source) != item.source;
      if (part.contains(item.activity.span.begin))
        add_item(tally_of(all, name_of(item), item), item, is_first_part);
      return item.activity.span.begin < part.end;
    });
  }
  // A long item that only begins in the span must not outweigh all that lies in it.
  walk_from(span.end, [&](const Item& item) {
    const Interval& last = item.activity.span;
    if (span.contains(last.begin) && !item.is_blocked)
      tally_of(all, name_of(item), item).time -= Interval{span.end, last.end}.length();
    return last.end <= span.end;
  });
  std::erase_if(all, [](const Tally& tally) { return tally.count == 0; });
  std::ranges::stable_sort(all, std::greater{}, &Tally::time);
  return all;
}

std::optional<Item> Row::near(Nanos time, Nanos tolerance) const {
  std::optional<Item> nearest;
  walk_from(time, [&](const Item& item) {
    const Interval& span = item.activity.span;
    if (const Nanos distance = std::max<Nanos>({span.begin - time, time - span.end + 1, 0});
        distance <= tolerance) {
      nearest = item;
      tolerance = distance;
    }
    return span.end <= time;
  });
  return nearest;
}

}  // namespace cltare
