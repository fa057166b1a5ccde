// Which step follows which in a sequence, and how often.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace cltare {

class StepGraph {
 public:
  struct Edge {
    std::uint32_t step = 0;
    std::int64_t count = 0;
  };
  struct Node {
    std::int64_t count = 0;
    // Positions in the sequence.
    std::size_t first = 0;
    std::size_t last = 0;
    std::vector<Edge> next;
    std::vector<Edge> previous;
  };

  /// Each of the steps from 0 to `steps` occurs in `sequence`.
  StepGraph(std::span<const std::uint32_t> sequence, std::size_t steps);

  [[nodiscard]] const std::vector<Node>& nodes() const { return nodes_; }
  /// The strongly connected components of the steps that occur at least that often.
  [[nodiscard]] std::vector<std::vector<std::uint32_t>> components(std::int64_t least_count) const;

 private:
  std::vector<Node> nodes_;
};

}  // namespace cltare
