#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>

namespace cltare {

/// Passes values from one thread to another, in order.
template <class Value>
class Mailbox {
 public:
  void put(Value value) {
    {
      const std::scoped_lock lock(mutex_);
      values_.push_back(std::move(value));
    }
    arrived_.notify_one();
  }

  /// Waits for one.
  Value take() {
    std::unique_lock lock(mutex_);
    arrived_.wait(lock, [this] { return !values_.empty(); });
    Value value = std::move(values_.front());
    values_.pop_front();
    return value;
  }

 private:
  std::mutex mutex_;
  std::condition_variable arrived_;
  std::deque<Value> values_;
};

}  // namespace cltare
