// A list of spans in about five bytes each, as differences from the one before.
#pragma once

#include <vector>

#include "core/analysis/graph/activity.h"

namespace cltare {

struct Item {
  Activity activity;
  /// A position among the regions, the calls or a device's commands, as the list's owner says.
  std::uint32_t source = 0;
  bool is_blocked = false;  ///< It waits behind other work, so it has no category of its own.

  bool operator==(const Item&) const = default;
};

class PackedItems {
 public:
  /// A place between two items.
  struct Cursor {
    std::size_t offset = 0;
    Nanos time = 0;
    std::uint32_t source = 0;
  };

  /// Reading can begin at each of these.
  static constexpr std::size_t items_per_block = 64;

  void append(const Item& item);
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] const Cursor& start_of(std::size_t block) const { return starts_[block]; }
  [[nodiscard]] const Cursor& end() const { return end_; }

  /// The item after `cursor`, which must not be the end, and which it moves on.
  Item read(Cursor& cursor) const {
    const std::uint8_t* next = &bytes_[cursor.offset];
    const std::uint8_t flags = *next++;
    const Nanos begin = cursor.time + ((flags & continues) != 0 ? 0 : read_number(next));
    cursor.time = begin + read_number(next);
    if ((flags & has_next_source) != 0) {
      ++cursor.source;
    } else if ((flags & continues) == 0) {
      cursor.source += static_cast<std::uint32_t>(read_number(next));
    }
    cursor.offset = next - bytes_.data();
    return {{{begin, cursor.time}, static_cast<Category>(flags / category_unit), (flags & is_inferred) != 0},
            cursor.source,
            (flags & is_blocked) != 0};
  }

  void for_each(const auto& visit) const {
    for (Cursor cursor; cursor.offset < end_.offset;) visit(read(cursor));
  }

  /// For items in time order: visits them from a few before `time`, for as long as `visit` returns true.
  void walk_from(Nanos time, const auto& visit) const {
    for (Cursor cursor = cursor_before(time); cursor.offset < end_.offset;) {
      if (!visit(read(cursor))) return;
    }
  }

 private:
  /// An item's first byte. Its gap, length and source follow, but for those that this implies.
  enum Flags : std::uint8_t {
    is_blocked = 1,
    is_inferred = 2,
    has_next_source = 4,
    continues = 8,  ///< It has no gap, and the same source unless it has the next.
    category_unit = 16,
  };
  static_assert(category_count * category_unit <= 256);

  [[nodiscard]] Cursor cursor_before(Nanos time) const;

  /// Seven bits a byte, with the sign in the lowest.
  static std::int64_t read_number(const std::uint8_t*& next) {
    std::uint64_t bits = *next & 127U;
    for (int shift = 7; *next++ > 127; shift += 7) bits |= std::uint64_t{*next & 127U} << shift;
    return static_cast<std::int64_t>((bits >> 1) ^ (0 - (bits & 1)));
  }

  std::vector<std::uint8_t> bytes_;  ///< With some room past the end.
  std::vector<Cursor> starts_;
  Cursor end_;
  std::size_t size_ = 0;
};

}  // namespace cltare
