// Compares a replay's memory with what the program's launch left there.
//
// Integers must be equal. A floating-point element's error is its difference, over the larger of its own size
// and the typical size of its neighbours. Otherwise a sum that cancels to nearly nothing would count as all
// wrong. Only neighbours that differ too are counted, so that large values nearby don't excuse a wrong one.
#pragma once

#include <span>

#include "core/model/capture.h"

namespace cltare {

/// The piece begins at byte `offset` of that memory. With its bytes from `before` the launch, the errors must
/// also be small beside what the launch has changed.
Agreement compare_piece(const CapturedMemory& memory, std::uint64_t offset, std::span<const std::byte> found,
                        std::span<const std::byte> expected, std::span<const std::byte> before = {});

/// Goes through a memory that began as zeros, and finds the parts that a replay did not fill again.
class UnfilledParts {
 public:
  explicit UnfilledParts(std::uint32_t memory) : memory_(memory) {}

  /// Takes the pieces in order.
  void add(std::span<const std::byte> found, std::span<const std::byte> expected);
  /// Empty if nothing was filled. Of too many parts, neighbours are joined evenly.
  [[nodiscard]] std::vector<MemorySpan> spans() const { return has_filled_ ? spans_ : decltype(spans_){}; }

 private:
  void begin_part(std::uint64_t begin);

  std::uint32_t memory_;
  std::uint64_t offset_ = 0;
  std::vector<MemorySpan> spans_;
  std::uint64_t parts_ = 0;
  std::uint64_t parts_in_a_span_ = 1;
  bool has_filled_ = false;
  bool has_filled_since_part_ = true;
};

/// Keeps the worse of the two, and the first difference that is too large.
void add_agreement(Agreement& all, const Agreement& more);

/// Adds to `merged` the bytes in which `result` differs from `before`. Gives the first that was changed
/// already.
std::optional<std::size_t> merge_changes(std::span<std::byte> merged, std::span<const std::byte> before,
                                         std::span<const std::byte> result);

}  // namespace cltare
