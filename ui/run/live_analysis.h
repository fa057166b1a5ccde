#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

#include "ui/run/snapshot.h"

namespace cltare {

/// Turns batches into snapshots on a thread of its own, so that a large trace holds up neither the program's
/// output nor a Stop. Destroying it waits for the batches that it has.
class LiveAnalysis {
 public:
  explicit LiveAnalysis(std::function<void(const SnapshotPointer&)> publish);

  void add(const Trace& batch);

 private:
  /// Empty at the end.
  std::deque<Trace> take_batches(const std::stop_token& stop);
  void analyse_batches(const std::stop_token& stop);

  std::function<void(const SnapshotPointer&)> publish_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Trace> batches_;
  std::jthread thread_;  ///< Last, so that it is waited for first.
};

}  // namespace cltare
