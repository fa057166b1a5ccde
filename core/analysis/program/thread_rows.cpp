#include "core/analysis/program/thread_rows.h"

#include <algorithm>

namespace cltare {

ThreadRows::ThreadRows(std::span<const Call> calls) {
  auto last = last_ends_.end();
  for (const Call& call : calls) {
    if (last == last_ends_.end() || last->first != call.thread)
      last = last_ends_.try_emplace(call.thread).first;
    last->second = std::max(last->second, call.end);
  }
}

void ThreadRows::turn_to(const Call& call) {
  constexpr std::size_t most_rows = 16;
  const auto [place, is_new] = places_.try_emplace(call.thread);
  if (is_new) {
    auto free = std::ranges::min_element(taken_until_);
    if (free == taken_until_.end() || (*free > call.begin && rows_.size() < most_rows)) {
      rows_.emplace_back();
      free = taken_until_.emplace(taken_until_.end());
    }
    *free = std::max(*free, last_ends_[call.thread]);
    place->second = free - taken_until_.begin();
  }
  thread_ = call.thread;
  row_ = place->second;
}

}  // namespace cltare
