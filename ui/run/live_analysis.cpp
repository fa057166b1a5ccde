#include "ui/run/live_analysis.h"

#include <utility>

namespace cltare {

LiveAnalysis::LiveAnalysis(std::function<void(const SnapshotPointer&)> publish)
    : publish_(std::move(publish)), thread_([this](const std::stop_token& stop) {
        try {
          analyse_batches(stop);
        } catch (const std::exception& error) {
          for (auto rest = take_batches(stop); !rest.empty(); rest = take_batches(stop)) rest.clear();
          publish_(make_snapshot({.outcome = Outcome{.error = error_of(error)}}));
        }
      }) {}

void LiveAnalysis::add(const Trace& batch) {
  const std::scoped_lock lock(mutex_);
  batches_.push_back(batch);
  changed_.notify_one();
}

std::deque<Trace> LiveAnalysis::take_batches(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, stop, [this] { return !batches_.empty(); });
  return std::exchange(batches_, {});
}

void LiveAnalysis::analyse_batches(const std::stop_token& stop) {
  Trace trace;
  UpdatePace pace;
  for (auto batches = take_batches(stop); !batches.empty(); batches = take_batches(stop)) {
    for (; !batches.empty(); batches.pop_front()) trace.append(batches.front());
    if (trace.outcome) {
      publish_(make_snapshot(std::move(trace)));
      return;
    }
    if (pace.is_due()) publish_(pace.take_snapshot(trace));
  }
}

}  // namespace cltare
