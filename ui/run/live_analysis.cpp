#include "ui/run/live_analysis.h"

#include <utility>

namespace cltare {

LiveAnalysis::LiveAnalysis(std::function<void(const SnapshotPointer&)> publish)
    : publish_(std::move(publish)), thread_([this] {
        try {
          analyse_batches();
        } catch (const std::exception& error) {
          for (auto rest = take_batches(); !rest.empty(); rest = take_batches()) rest.clear();
          publish_(make_snapshot({.outcome = Outcome{.error = Error{ErrorCode::internal, error.what()}}}));
        }
      }) {}

LiveAnalysis::~LiveAnalysis() {
  const std::scoped_lock lock(mutex_);
  is_over_ = true;
  changed_.notify_one();
}

void LiveAnalysis::add(const Trace& batch) {
  const std::scoped_lock lock(mutex_);
  batches_.push_back(batch);
  changed_.notify_one();
}

std::deque<Trace> LiveAnalysis::take_batches() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return is_over_ || !batches_.empty(); });
  return std::exchange(batches_, {});
}

void LiveAnalysis::analyse_batches() {
  Trace trace;
  UpdatePace pace;
  for (auto batches = take_batches(); !batches.empty(); batches = take_batches()) {
    for (; !batches.empty(); batches.pop_front()) trace.append(batches.front());
    if (trace.outcome) {
      publish_(make_snapshot(std::move(trace)));
      return;
    }
    if (pace.is_due()) publish_(pace.take_snapshot(trace));
  }
}

}  // namespace cltare
