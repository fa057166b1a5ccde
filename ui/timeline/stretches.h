// Where a row's items are too narrow to name, they are labelled together. No painting, so it is tested on its
// own.
#pragma once

#include <span>

#include "core/analysis/rows/row.h"

namespace cltare {

/// Neighbouring columns of a row's picture, with the narrow boxes between them.
struct Stretch {
  Interval span;
  std::span<const Summary> columns;
  std::int64_t count = 0;  ///< Of the items in the columns.
  std::int64_t boxes = 0;
};

/// A gap or a box of at least `break_length` ends a stretch. The result borrows the picture's columns.
std::vector<Stretch> stretches_of(const RowPicture& picture, Nanos break_length);

/// The few items that last ten times as long as nearly all others in the stretch, the longest first.
std::vector<Item> outliers_of(const Stretch& stretch);

}  // namespace cltare
