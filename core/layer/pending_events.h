#pragma once

#include <CL/cl.h>

#include <array>
#include <atomic>
#include <memory>
#include <utility>

#include "core/model/time.h"

namespace cltare::layer {

/// One thread's events whose timestamps have not been read. That thread adds, and any one thread at a time
/// takes.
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

  /// How many have been added since they were last looked at.
  [[nodiscard]] std::size_t fresh() const {
    return added_.load(std::memory_order_relaxed) - moved_.load(std::memory_order_acquire);
  }
  [[nodiscard]] bool has_room() const { return fresh() < inbox_.size(); }
  [[nodiscard]] bool is_empty() const { return added_ == moved_ && kept_ == 0; }

  /// Only if it has room.
  void add(const Entry& entry) {
    const std::uint64_t position = added_.load(std::memory_order_relaxed);
    inbox_[position % inbox_.size()] = entry;
    added_.store(position + 1);
  }

  /// Offers them to `take` from the oldest, and keeps those that it refuses. Does nothing while another
  /// thread is at it, so that no one ever waits.
  template <class Take>
  void offer(Take take) {
    if (is_busy_.exchange(true, std::memory_order_acquire)) return;
    std::size_t kept = 0;
    for (std::size_t index = 0, count = kept_; index < count; ++index) {
      if (!take(backlog_[index])) backlog_[kept++] = backlog_[index];
    }
    std::uint64_t position = moved_.load(std::memory_order_relaxed);
    for (const std::uint64_t end = added_; position < end && (kept < room_ || grow()); ++position) {
      const Entry& entry = inbox_[position % inbox_.size()];
      if (!take(entry)) backlog_[kept++] = entry;
    }
    kept_.store(kept, std::memory_order_relaxed);
    moved_.store(position, std::memory_order_release);
    is_busy_.store(false, std::memory_order_release);
  }

 private:
  /// Only as far as is needed, since a program can have thousands of threads.
  bool grow() {
    constexpr std::size_t most = 131'072;
    const std::size_t room = std::max<std::size_t>(2 * room_, 64);
    // NOLINTNEXTLINE(modernize-avoid-c-arrays): a vector would throw.
    std::unique_ptr<Entry[]> larger(room <= most ? new (std::nothrow) Entry[room] : nullptr);
    if (!larger) return false;
    std::copy_n(backlog_.get(), std::exchange(room_, room), larger.get());
    backlog_ = std::move(larger);
    return true;
  }

  std::atomic<std::uint64_t> added_ = 0;
  std::atomic<std::uint64_t> moved_ = 0;
  std::atomic<std::size_t> kept_ = 0;
  std::atomic<bool> is_busy_ = false;
  std::unique_ptr<Entry[]> backlog_;  // NOLINT(modernize-avoid-c-arrays)
  std::size_t room_ = 0;
  std::array<Entry, 4096> inbox_;  ///< Left untouched, so that pages which are never needed cost no memory.
};

}  // namespace cltare::layer
