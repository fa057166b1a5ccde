// A list of spans in about seven bytes each, as differences from the one before. It is read forwards only.
#pragma once

#include <vector>

#include "core/analysis/budget.h"

namespace cltare {

struct Item {
  Activity activity;
  /// Into the steps, the calls of its device or program, or its device's commands, as its owner says.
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

  void append(const Item& item);
  [[nodiscard]] const Cursor& end() const { return end_; }

  /// The item after `cursor`, which must not be the end, and which it moves on.
  Item read(Cursor& cursor) const {
    const std::uint8_t* next = &bytes_[cursor.offset];
    const std::uint8_t flags = *next++;
    const Nanos begin = cursor.time + read_number(next);
    cursor.time = begin + read_number(next);
    cursor.source += static_cast<std::uint32_t>(read_number(next));
    cursor.offset = next - bytes_.data();
    return {{{begin, cursor.time}, static_cast<Category>(flags / 4), (flags & 2) != 0},
            cursor.source,
            (flags & 1) != 0};
  }

  void for_each(const auto& visit) const {
    for (Cursor cursor; cursor.offset < end_.offset;) visit(read(cursor));
  }

 private:
  /// Seven bits a byte, with the sign in the lowest.
  static std::int64_t read_number(const std::uint8_t*& next) {
    std::uint64_t bits = *next & 127U;
    for (int shift = 7; *next++ > 127; shift += 7) bits |= std::uint64_t{*next & 127U} << shift;
    return static_cast<std::int64_t>((bits >> 1) ^ (0 - (bits & 1)));
  }

  std::vector<std::uint8_t> bytes_;  ///< With some room past the end.
  Cursor end_;
};

}  // namespace cltare
