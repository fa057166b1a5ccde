#include "ui/timeline/stretches.h"

#include <algorithm>

namespace cltare {

std::vector<Stretch> stretches_of(const RowPicture& picture, Nanos break_length) {
  std::vector<Stretch> stretches;
  auto box = picture.boxes.begin();
  Nanos end = 0;  // Of the last column, or of the narrow boxes that follow it closely.
  for (const Summary& column : picture.columns) {
    std::int64_t boxes = 0;
    for (; box != picture.boxes.end() && box->activity.span.begin < column.span.begin; ++box) {
      const Interval& span = box->activity.span;
      if (span.length() < break_length && span.begin - end < break_length) end = std::max(end, span.end);
      ++boxes;
    }
    if (stretches.empty() || column.span.begin - end >= break_length) {
      stretches.push_back({column.span, {&column, 0}});
      boxes = 0;
    }
    Stretch& stretch = stretches.back();
    stretch.span.end = end = column.span.end;
    stretch.columns = {stretch.columns.data(), stretch.columns.size() + 1};
    stretch.count += column.count;
    stretch.boxes += boxes;
  }
  return stretches;
}

std::vector<Item> outliers_of(const Stretch& stretch) {
  constexpr Nanos least_factor = 10;
  constexpr std::size_t least_columns = 20;
  constexpr std::ptrdiff_t most_outliers = 3;
  const auto length = [](const Item& item) { return item.activity.span.length(); };
  std::vector<Item> longest;
  for (const Summary& column : stretch.columns) {
    if (column.count > 0) longest.push_back(column.longest);
  }
  if (longest.size() < least_columns) return {};
  std::ranges::sort(longest, std::greater{}, length);
  const Nanos usual = length(longest[longest.size() / 10]);
  const auto is_usual = [&](const Item& item) { return length(item) / least_factor < usual; };
  return {longest.begin(), std::find_if(longest.begin(), longest.begin() + most_outliers, is_usual)};
}

}  // namespace cltare
