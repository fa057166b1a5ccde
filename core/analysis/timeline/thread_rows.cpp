#include "core/analysis/timeline/thread_rows.h"

#include <algorithm>

namespace cltare {

ThreadRows::ThreadRows(const Recording& recording, std::span<const Call> calls) {
  for (const Thread& thread : recording.threads) {
    const DeviceIndex device = recording.device_of(thread.id);
    if (device != no_device && rows_by_thread_.emplace(thread.id, rows_.size()).second)
      rows_.push_back({device, INT64_MAX});
  }
  auto last = last_ends_.end();
  for (const Call& call : calls) {
    if (last == last_ends_.end() || last->first != call.thread)
      last = last_ends_.try_emplace(call.thread).first;
    last->second = std::max(last->second, call.end);
  }
}

void ThreadRows::turn_to(const Call& call) {
  constexpr std::size_t most_rows = 16;
  const auto [entry, is_new] = rows_by_thread_.try_emplace(call.thread);
  if (is_new) {
    auto free = std::ranges::min_element(rows_, {}, &GrowingRow::taken_until);
    if (free == rows_.end() || (free->taken_until > call.begin && rows_.size() < most_rows))
      free = rows_.emplace(rows_.end());
    free->taken_until = std::max(free->taken_until, last_ends_[call.thread]);
    entry->second = free - rows_.begin();
  }
  thread_ = call.thread;
  row_ = entry->second;
}

std::vector<ThreadRow> ThreadRows::finish() && {
  std::vector<ThreadRow> finished;
  for (GrowingRow& one : rows_) finished.push_back({one.device, std::move(one.row).finish()});
  return finished;
}

}  // namespace cltare
