// A captured launch's work sizes after a change, and how it is cut into rows of work-groups.
//
// A part is launched with a global offset, and macros in front of the source give its work-items the ids and
// sizes of the whole launch. They don't depend on the part, so a new split compiles nothing. PoCL compiles
// apart for an offset of zero, so each part lies one work-group further on, which the macros take off again.
#pragma once

#include "core/model/plan.h"

namespace cltare {

class LaunchShape {
 public:
  LaunchShape(const CapturedLaunch& launch, const LaunchChange& change);

  [[nodiscard]] const Grid& grid() const { return grid_; }
  [[nodiscard]] const Grid::Sides& offset() const { return offset_; }
  [[nodiscard]] const Grid::Sides& group() const { return group_; }
  /// Work-groups along the dimension that is split.
  [[nodiscard]] std::int64_t rows() const { return groups(side_); }
  [[nodiscard]] std::int64_t groups_per_row() const;

  /// Where the driver chose the local size, it is fixed only with `fixes_groups`.
  [[nodiscard]] Grid grid_of(std::int64_t first, std::int64_t rows, bool fixes_groups) const;
  [[nodiscard]] Grid::Sides offset_of(std::int64_t first) const;

  /// To go in front of the source. Empty if it needs none.
  [[nodiscard]] std::string macros(bool is_in_parts, bool is_edited) const;

 private:
  [[nodiscard]] std::int64_t groups(std::size_t side) const;

  Grid grid_;
  Grid::Sides offset_;
  Grid::Sides group_{};  ///< The local size, or one that divides the grid.
  std::size_t side_ = 0;
  bool is_swapped_;
};

/// Its rows depend on the change, so they are shared out again.
Plan with_change(Plan plan, LaunchChange change);

/// A split needs whole work-groups, so this fixes a local size that a capture leaves to the driver. It can
/// change the time, so the job names it.
Plan ready_to_split(const Plan& plan);

}  // namespace cltare
