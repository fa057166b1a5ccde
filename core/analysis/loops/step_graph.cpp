#include "core/analysis/loops/step_graph.h"

#include <algorithm>
#include <ranges>
#include <unordered_map>

namespace cltare {

StepGraph::StepGraph(std::span<const std::uint32_t> sequence, std::size_t steps) : nodes_(steps) {
  std::unordered_map<std::uint64_t, std::uint32_t> edges;  // Each one's position among its node's.
  std::vector<std::uint32_t> latest_edges(steps);
  for (std::size_t position = 0; position < sequence.size(); ++position) {
    const std::uint32_t step = sequence[position];
    Node& node = nodes_[step];
    if (node.count++ == 0) node.first = position;
    node.last = position;
    if (position + 1 == sequence.size()) break;
    const std::uint32_t next = sequence[position + 1];
    std::uint32_t& edge = latest_edges[step];
    if (node.next.empty() || node.next[edge].step != next) {
      edge = edges.try_emplace(std::uint64_t{step} << 32 | next, node.next.size()).first->second;
      if (edge == node.next.size()) node.next.push_back({next});
    }
    ++node.next[edge].count;
  }
  for (std::uint32_t step = 0; step < steps; ++step) {
    for (const Edge& edge : nodes_[step].next) nodes_[edge.step].previous.push_back({step, edge.count});
  }
}

// Kosaraju's algorithm.
std::vector<std::vector<std::uint32_t>> StepGraph::components(std::int64_t least_count) const {
  std::vector<bool> is_seen(nodes_.size());
  // Gives the steps that it reaches, in the order in which it is done with them.
  const auto search = [&](std::uint32_t start, std::vector<Edge> Node::* edges,
                          std::vector<std::uint32_t>& done) {
    std::vector<std::pair<std::uint32_t, std::size_t>> path;
    const auto enter = [&](std::uint32_t step) {
      if (is_seen[step] || nodes_[step].count < least_count) return;
      is_seen[step] = true;
      path.emplace_back(step, 0);
    };
    for (enter(start); !path.empty();) {
      auto& [step, taken] = path.back();
      if (taken < (nodes_[step].*edges).size()) {
        enter((nodes_[step].*edges)[taken++].step);
      } else {
        done.push_back(step);
        path.pop_back();
      }
    }
  };
  std::vector<std::uint32_t> order;
  for (std::uint32_t step = 0; step < nodes_.size(); ++step) search(step, &Node::next, order);
  is_seen.assign(nodes_.size(), false);
  std::vector<std::vector<std::uint32_t>> found;
  for (const std::uint32_t step : std::views::reverse(order)) {
    if (!is_seen[step]) search(step, &Node::previous, found.emplace_back());
  }
  return found;
}

}  // namespace cltare
