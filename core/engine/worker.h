#pragma once

#include <functional>
#include <future>
#include <thread>

#include "core/engine/backend.h"
#include "core/engine/mailbox.h"

namespace cltare {

/// A device's own thread, with its backend and its track.
class Worker {
 public:
  explicit Worker(const DeviceInfo& device);
  ~Worker();
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  Track& track() { return track_; }

  /// Runs `task` on the worker's thread. The future carries its exception.
  std::future<void> post(std::function<void(Backend&)> task);

 private:
  Track track_;
  std::unique_ptr<Backend> backend_;
  Mailbox<std::packaged_task<void(Backend&)>> tasks_;  ///< An empty task ends the thread.
  std::thread thread_;
};

}  // namespace cltare
