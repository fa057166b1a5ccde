#pragma once

#include <queue>

#include "core/model/time.h"

namespace cltare {

/// Gives each of some intervals the top row that is free, and adds a row if none is. Each costs O(log rows).
class RowChooser {
 public:
  /// For intervals in the order of their begins.
  std::size_t row_for(Interval span) {
    for (; !taken_.empty() && taken_.top().first <= span.begin; taken_.pop()) free_.push(taken_.top().second);
    std::size_t row = taken_.size();
    if (!free_.empty()) {
      row = free_.top();
      free_.pop();
    }
    taken_.emplace(span.end, row);
    return row;
  }

 private:
  template <class Value>
  using LeastOnTop = std::priority_queue<Value, std::vector<Value>, std::greater<>>;

  LeastOnTop<std::pair<Nanos, std::size_t>> taken_;  ///< Until when, and which.
  LeastOnTop<std::size_t> free_;
};

}  // namespace cltare
