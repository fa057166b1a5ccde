#pragma once

#include <CL/cl.h>

#include <atomic>
#include <deque>
#include <map>
#include <new>
#include <utility>

#include "core/model/time.h"

namespace cltare::layer {

/// One thread's events whose timestamps have not been read, by queue. That thread adds, and any one thread at
/// a time takes. Nobody ever waits: while one is taking, the offers of others do nothing.
class PendingEvents {
 public:
  struct Entry {
    cl_event event;  ///< The layer holds a reference.
    cl_command_queue queue;
    std::uint64_t token;
    Nanos enqueued;
    /// Null unless the driver is to call back when it ends. It counts down as each side is done with it.
    std::atomic<int>* sharers;
  };

  [[nodiscard]] bool is_empty() const { return count_ == 0; }

  /// Throws bad_alloc.
  void add(const Entry& entry) {
    auto* arrival = new Arrival{entry, newest_.load(std::memory_order_relaxed)};
    ++count_;
    while (!newest_.compare_exchange_weak(arrival->next, arrival)) continue;
  }

  /// Offers `take` the oldest events of a few queues, up to the first that it refuses in each. So the work
  /// doesn't grow with what is unfinished. `first`, which may be null, is among those queues, and the others
  /// take turns. With `tries_newest` it does the same from the other end, for commands that have overtaken.
  void offer_some(cl_command_queue first, std::size_t others, bool tries_newest, const auto& take) {
    exclusively([&] {
      if (const auto found = queues_.find(first); found != queues_.end())
        offer_ends(found, tries_newest, take);
      for (others = std::min(others, queues_.size()); others > 0; --others) {
        auto next = queues_.upper_bound(latest_turn_);
        if (next == queues_.end()) next = queues_.begin();
        latest_turn_ = next->first;
        if (latest_turn_ != first) offer_ends(next, tries_newest, take);
      }
    });
  }

  void offer_all(const auto& take) {
    exclusively([&] {
      for (auto& [queue, entries] : queues_) count_ -= std::erase_if(entries, take);
    });
  }

 private:
  struct Arrival {
    Entry entry;
    Arrival* next;
  };
  using Queues = std::map<cl_command_queue, std::deque<Entry>>;

  void exclusively(const auto& work) {
    if (is_busy_.exchange(true, std::memory_order_acquire)) return;
    sort_arrivals();
    work();
    is_busy_.store(false, std::memory_order_release);
  }

  [[gnu::noinline]] void sort_arrivals() try {
    if (oldest_ == nullptr) {
      for (Arrival* one = newest_.exchange(nullptr); one != nullptr;)
        one = std::exchange(one->next, std::exchange(oldest_, one));
    }
    for (; oldest_ != nullptr; delete std::exchange(oldest_, oldest_->next))
      queues_[oldest_->entry.queue].push_back(oldest_->entry);
  } catch (const std::bad_alloc&) {
    return;  // The rest is sorted the next time.
  }

  void offer_ends(Queues::iterator queue, bool tries_newest, const auto& take) {
    std::deque<Entry>& entries = queue->second;
    const std::size_t before = entries.size();
    while (!entries.empty() && take(entries.front())) entries.pop_front();
    while (tries_newest && entries.size() > 1 && take(entries.back())) entries.pop_back();
    count_ -= before - entries.size();
    // A few stay, or each launch and wait would allocate one.
    if (entries.empty() && queues_.size() > 4) queues_.erase(queue);
  }

  std::atomic<std::size_t> count_ = 0;
  std::atomic<Arrival*> newest_ = nullptr;
  std::atomic<bool> is_busy_ = false;
  Arrival* oldest_ = nullptr;  ///< Of those that are taken from `newest_`, and not yet in their queues.
  Queues queues_;
  cl_command_queue latest_turn_ = nullptr;
};

}  // namespace cltare::layer
