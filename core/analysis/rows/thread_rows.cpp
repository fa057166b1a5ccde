#include "core/analysis/rows/thread_rows.h"

#include <algorithm>

namespace cltare {

ThreadRows::ThreadRows(const Recording& recording, std::span<const Call> calls) : recording_(recording) {
  for (const Thread& thread : recording.threads) {
    const DeviceIndex device = recording.device_of(thread.id);
    if (device != no_device && rows_by_thread_.emplace(thread.id, rows_.size()).second)
      rows_.push_back({device});
  }
  own_rows_ = rows_.size();
  auto last = last_ends_.end();
  for (const Call& call : calls) {
    if (last == last_ends_.end() || last->first != call.thread)
      last = last_ends_.try_emplace(call.thread).first;
    last->second = std::max(last->second, call.end);
  }
}

void ThreadRows::turn_to(const Call& call) {
  const auto [entry, is_new] = rows_by_thread_.try_emplace(call.thread);
  if (is_new) {
    entry->second = own_rows_ + chooser_.row_for({call.begin, last_ends_[call.thread]});
    if (entry->second == rows_.size()) rows_.push_back({.process = recording_.process_of(call)});
    if (rows_[entry->second].process != recording_.process_of(call)) rows_[entry->second].process.reset();
  }
  thread_ = call.thread;
  row_ = entry->second;
}

std::vector<ThreadRow> ThreadRows::finish() && {
  std::vector<ThreadRow> finished;
  for (GrowingRow& one : rows_) finished.push_back({one.device, std::move(one.row).finish(), one.process});
  return finished;
}

}  // namespace cltare
