#pragma once

#include <deque>
#include <functional>
#include <thread>

#include "core/engine/mailbox.h"

namespace cltare {

/// Threads that sleep between tasks. OpenMP's would spin, on cores that another device is measured on.
class ThreadPool {
 public:
  ThreadPool() = default;
  ~ThreadPool();
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  /// Runs task(0) on this thread and the rest beside it, and waits for all.
  void run(std::size_t count, const std::function<void(std::size_t)>& task);

 private:
  struct Helper {
    Mailbox<const std::function<void(std::size_t)>*> tasks;  ///< Null ends the thread.
    std::thread thread;
  };

  std::deque<Helper> helpers_;
  Mailbox<bool> done_;
};

}  // namespace cltare
