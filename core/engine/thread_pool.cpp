#include "core/engine/thread_pool.h"

namespace cltare {

ThreadPool::~ThreadPool() {
  for (Helper& helper : helpers_) {
    helper.tasks.put(nullptr);
    helper.thread.join();
  }
}

void ThreadPool::run(std::size_t count, const std::function<void(std::size_t)>& task) {
  while (helpers_.size() + 1 < count) {
    Helper& helper = helpers_.emplace_back();
    helper.thread = std::thread([this, &helper, index = helpers_.size()] {
      while (const auto* const next = helper.tasks.take()) {
        (*next)(index);
        done_.put(true);
      }
    });
  }
  for (std::size_t index = 1; index < count; ++index) helpers_[index - 1].tasks.put(&task);
  task(0);
  for (std::size_t index = 1; index < count; ++index) done_.take();
}

}  // namespace cltare
