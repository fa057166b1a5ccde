// Where a traced thread writes. After a thread's first call, nothing here locks, allocates or waits.
#pragma once

#include <utility>

#include "core/io/quick_clock.h"
#include "core/io/ring.h"
#include "core/layer/pending_events.h"

namespace cltare::layer {

/// False if cltare's folder is not there, and then nothing else here may be used.
bool attach_to_cltare();
ring::Control& control();

/// It outlives its thread, and the next new thread takes it over. So memory is bounded by the most threads
/// that there are at once.
class Journal {
 public:
  /// Null if no ring can be made.
  static Journal* of_this_thread() { return current != nullptr ? current : adopt(); }
  /// All of this process's, as a list.
  static Journal* first();
  [[nodiscard]] Journal* next() const { return next_; }

  [[nodiscard]] ring::Ring& ring() const { return ring_; }
  PendingEvents& pending() { return pending_; }
  std::uint64_t next_token() { return ++token_; }
  Nanos now() { return clock_.now(); }
  /// Adds the time from `since` to what the report says that tracing cost.
  void charge(Nanos since) {
    ring_.own_time.store(
        ring_.own_time.load(std::memory_order_relaxed) + std::max<Nanos>(host_time() - since, 0),
        std::memory_order_relaxed);
  }

  /// Counts the record as lost if the ring is full.
  [[gnu::always_inline]] void write(const ring::Head& head, std::span<const std::uint64_t> body = {}) {
    const std::uint64_t end = head_ + ring::head_words + body.size();
    if (end - known_tail_ > ring::capacity) known_tail_ = ring_.tail.load(std::memory_order_acquire);
    if (end - known_tail_ > ring::capacity) {
      ring_.lost.store(++lost_, std::memory_order_relaxed);
      return;
    }
    std::uint64_t position = std::exchange(head_, end);
    const auto put = [&, &words = ring_.words](std::uint64_t word) {
      words[position++ % ring::capacity] = word;
    };
    for (const std::uint64_t word : ring::pack(head, body.size())) put(word);
    for (const std::uint64_t word : body) put(word);
    ring_.head.store(end, std::memory_order_release);
    // The reader's core had these lines last.
    __builtin_prefetch(&ring_.words[(end + 64) % ring::capacity], 1);
  }

  /// In the child of a fork, which must not write to its parent's rings.
  static void forget_all();

 private:
  Journal(ring::Ring& ring, std::uint64_t number) : ring_(ring), token_(number << 44) {}
  static Journal* adopt();

  static constinit inline thread_local Journal* current = nullptr;

  ring::Ring& ring_;
  std::uint64_t head_ = 0;
  std::uint64_t known_tail_ = 0;
  std::uint64_t lost_ = 0;
  std::uint64_t token_;
  QuickClock clock_;
  Journal* next_ = nullptr;
  std::atomic<bool> is_taken_ = true;
  PendingEvents pending_;
};

}  // namespace cltare::layer
