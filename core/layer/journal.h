// Where a traced thread writes.
#pragma once

#include <new>

#include "core/io/pool_writer.h"
#include "core/io/quick_clock.h"
#include "core/layer/native_stacks.h"
#include "core/layer/pending_events.h"
#include "core/layer/sleep_meter.h"
#include "core/layer/transfer_digests.h"

namespace cltare::layer {

/// False if cltare's pool is not there, and then nothing else here may be used.
bool attach_to_cltare();
pool::Control& control();
/// This process's number in the pool.
std::uint32_t process_number();

/// For the layer's own work that allocates. Running out of memory costs a record, and not the program.
void without_throwing(const auto& work) {
  try {
    work();
  } catch (const std::bad_alloc&) {
    control().count_as_lost(host_time());
  }
}

/// It outlives its thread, and the next new thread takes it over. So memory is bounded by the most threads
/// that there are at once.
class Journal : public pool::Writer {
 public:
  /// Null if the pool has no slot for it.
  static Journal* of_this_thread() { return current != nullptr ? current : adopt(); }
  /// Counted from 1, or 0 if this thread has made no call. A signal handler may ask.
  static std::uint32_t slot_of_this_thread() { return current != nullptr ? current->slot_number_ : 0; }
  /// All of this process's, as a list.
  static Journal* first();
  [[nodiscard]] Journal* next() const { return next_; }

  PendingEvents& pending() { return pending_; }
  TransferDigests& digests() { return digests_; }
  std::uint64_t next_token() { return std::uint64_t{slot_number_} << 44 | ++tokens_; }
  Nanos now() { return clock_.now(); }
  /// Adds the time from `since` to what the report says that tracing cost.
  void charge(Nanos since, Nanos until = host_time()) {
    std::atomic<Nanos>& total = slot().own_time;
    total.store(total.load(std::memory_order_relaxed) + std::max<Nanos>(until - since, 0),
                std::memory_order_relaxed);
  }

  /// Gives the head its begin, its stack if it `has_site`, and how long the thread slept before it.
  [[gnu::always_inline]] void begin_call(pool::Head& head, bool has_site) {
    head.begin = now();
    if (wants_stacks_ && (has_site || sleep_.is_due_before(head.begin))) look_around(head, has_site);
  }
  [[gnu::always_inline]] void end_call(pool::Head& head) {
    head.end = now();
    if (!wants_stacks_) return;
    head.cpu_percent = sleep_.end_call({head.begin, head.end});
    if (head.result != 0 && head.stack == 0) head.stack = number_of_stack(head.begin);
  }

  /// In the child of a fork, which must not write to its parent's slots.
  static void forget_all();

 private:
  Journal(pool::Pool& shared, pool::Slot& slot)
      : Writer(shared, slot),
        slot_number_(static_cast<std::uint32_t>(&slot - shared.slots.data() + 1)),
        wants_stacks_(shared.control.wants_stacks) {}
  static Journal* adopt();
  void look_around(pool::Head& head, bool has_site);
  /// Writes the stack's records if it is new. 0 outside the recorded part.
  std::uint32_t number_of_stack(Nanos time);

  static constinit inline thread_local Journal* current = nullptr;

  std::uint32_t slot_number_;
  bool wants_stacks_;
  std::uint64_t tokens_ = 0;
  QuickClock clock_;
  SleepMeter sleep_;
  NativeStacks native_stacks_;
  std::unordered_map<std::size_t, std::uint32_t> stack_numbers_;  ///< By their hashes.
  std::uint32_t stacks_ = 0;
  TransferDigests digests_{*this};
  Journal* next_ = nullptr;
  std::atomic<bool> is_taken_ = true;
  PendingEvents pending_;
};

}  // namespace cltare::layer
