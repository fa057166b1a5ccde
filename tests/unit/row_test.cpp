#include "core/analysis/rows/row.h"

#include <gmock/gmock.h>

#include <map>
#include <random>

#include "tests/unit/any.h"

namespace cltare {
namespace {

std::uint32_t name_of(const Item& item) {
  return item.source % 5;
}

/// Mostly very short items, with a long one now and then.
std::pair<SharedRow, std::vector<Item>> any_row() {
  std::mt19937 random(any_between<Nanos>(0, 1000));
  const auto below = [&](Nanos most) { return static_cast<Nanos>(random() % most); };
  const Nanos rarity = any_between<Nanos>(2, 2000);
  Row row;
  std::vector<Item> items;
  for (Nanos time = 0; time < 20'000; time = row.end() + below(3)) {
    const Interval span{time, time + 1 + (below(rarity) == 0 ? below(300) : 0)};
    items.push_back({{span, all_categories[below(2)]}, static_cast<std::uint32_t>(random()), time % 3 == 0});
    row.append(items.back(), name_of(items.back()));
  }
  return {std::move(row).finish(), items};
}

RC_GTEST_PROP(Rows, APictureLosesNoTimeNoItemAndNoOutlier, ()) {
  const auto [row, items] = any_row();
  const Nanos column = any_between<Nanos>(1, 600);
  const RowPicture picture = row->picture({0, row->end()}, column, 2 * column);
  std::vector<Item> wide;
  Summary expected;
  for (const Item& item : items) {
    const Nanos length = item.activity.span.length();
    if (length >= 2 * column) {
      wide.push_back(item);
      continue;
    }
    ++expected.count;
    expected.times.at(item.is_blocked ? Summary::blocked
                                      : static_cast<std::size_t>(item.activity.category)) +=
        static_cast<float>(length);
    if (length > expected.longest.activity.span.length()) expected.longest = item;
  }
  RC_ASSERT(picture.boxes == wide);
  Nanos longest = 0;
  for (const Summary& one : picture.columns) {
    RC_ASSERT(one.span.length() == column && one.span.begin % column == 0);
    expected.count -= one.count;
    for (std::size_t slot = 0; slot < one.times.size(); ++slot) expected.times.at(slot) -= one.times.at(slot);
    longest = std::max(longest, one.longest.activity.span.length());
  }
  RC_ASSERT(expected.count == 0U);
  RC_ASSERT(std::ranges::all_of(expected.times, [](float left) { return std::abs(left) < 2; }));
  RC_ASSERT(longest == expected.longest.activity.span.length());
}

RC_GTEST_PROP(Rows, TallyAsCountingEachItemWould, ()) {
  const auto [row, items] = any_row();
  const Interval span{any_between<Nanos>(0, 10'000), any_between<Nanos>(10'001, 22'000)};
  std::map<std::uint32_t, std::pair<std::uint32_t, Nanos>> expected;
  for (const Item& item : items) {
    if (!span.contains(item.activity.span.begin)) continue;
    ++expected[name_of(item)].first;
    expected[name_of(item)].second += item.is_blocked ? 0 : overlap(item.activity.span, span).length();
  }
  const std::vector<Tally> tallies = row->tallies(span, name_of);
  RC_ASSERT(std::ranges::is_sorted(tallies, std::greater{}, &Tally::time));
  decltype(expected) found;
  for (const Tally& tally : tallies) found[tally.name] = {tally.count, tally.time};
  RC_ASSERT(found == expected);
  const Item& any = items[any_between<std::size_t>(0, items.size())];
  RC_ASSERT(row->near(any.activity.span.begin, 0) == any);
}

}  // namespace
}  // namespace cltare
