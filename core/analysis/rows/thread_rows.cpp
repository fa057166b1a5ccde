#include "core/analysis/rows/thread_rows.h"

#include <algorithm>
#include <set>

namespace cltare {

ThreadRows::ThreadRows(const Recording& recording, std::span<const Call> calls) : recording_(recording) {
  for (const Thread& thread : recording.threads) {
    const DeviceIndex device = recording.device_of(thread.id);
    if (device != no_device && rows_by_thread_.emplace(thread.id, rows_.size()).second)
      rows_.push_back({device});
  }
  constexpr std::size_t most_apart = 6;
  std::set<std::uint32_t> processes;
  for (const Thread& thread : recording.threads) processes.insert(thread.process);
  separates_processes_ = processes.size() <= most_apart;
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
    auto& [chooser, rows] = choosers_[separates_processes_ ? recording_.process_of(call) : 0];
    const std::size_t row = chooser.row_for({call.begin, last_ends_[call.thread]});
    if (row == rows.size()) {
      rows.push_back(rows_.size());
      rows_.push_back({.process = recording_.process_of(call)});
    }
    entry->second = rows[row];
    if (rows_[entry->second].process != recording_.process_of(call)) rows_[entry->second].process.reset();
  }
  thread_ = call.thread;
  row_ = entry->second;
}

std::vector<ThreadRow> ThreadRows::finish() && {
  std::vector<ThreadRow> finished;
  for (GrowingRow& one : rows_) finished.push_back({one.device, std::move(one.row).finish(), one.process});
  std::map<std::optional<std::uint32_t>, std::optional<std::int32_t>> ranks;
  for (const ProcessInfo& info : recording_.processes) ranks[info.id] = info.rank;
  std::ranges::stable_sort(finished, {}, [&](const ThreadRow& one) { return ranks[one.process]; });
  return finished;
}

}  // namespace cltare
