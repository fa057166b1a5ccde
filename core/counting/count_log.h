// Which work-groups a rewritten kernel counts, and what their log says.
#pragma once

#include <span>

#include "core/counting/rewriter.h"

namespace cltare {

/// Where the driver chooses the local size, the groups are only cltare's way to tell neighbours.
struct LogLayout {
  /// It counts about that `share` of the groups, but at least a few, and no more than fit the log. Throws
  /// Failure, with a clause, if one is too large.
  LogLayout(const CapturedLaunch& launch, const RewrittenKernel& kernel, double share);

  [[nodiscard]] std::size_t counted_groups() const { return (all_groups - 1) / span + 1; }
  [[nodiscard]] std::size_t slots() const { return counted_groups() * group_items * row_slots; }
  /// How many groups that counted one stands for.
  [[nodiscard]] double weight(std::size_t counted) const {
    return static_cast<double>(std::min(span, all_groups - counted * span));
  }

  std::string prelude;  ///< To go in front of the rewritten source.
  std::size_t row_slots = 0;
  std::size_t group_items = 1;
  std::size_t all_groups = 1;
  std::size_t span = 1;  ///< One of that many groups in a row is counted.
};

/// The lines get no text.
KernelCounts read_log(std::span<const std::uint64_t> slots, const LogLayout& layout,
                      const RewrittenKernel& kernel, const CapturedLaunch& launch);

}  // namespace cltare
