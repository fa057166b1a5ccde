// Where a traced thread writes.
#pragma once

#include <cerrno>
#include <new>

#include "core/io/pool_writer.h"
#include "core/io/quick_clock.h"
#include "core/layer/call_stacks.h"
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
  static Journal* of_this_thread() { return current != nullptr || was_refused ? current : adopt(); }
  /// Null if this thread has made no call. A signal handler may ask.
  static const Journal* if_any() { return current; }
  /// All of this process's, as a list.
  static Journal* first();
  [[nodiscard]] Journal* next() const { return next_; }

  /// Counted from 1.
  [[nodiscard]] std::uint32_t slot_number() const { return slot_number_; }
  PendingEvents& pending() { return pending_; }
  SpareStack& spare_stack() { return spare_stack_; }
  TransferDigests& digests() { return digests_; }
  std::uint64_t next_token() { return std::uint64_t{slot_number_} << 44 | ++tokens_; }
  Nanos now() { return clock_.now(); }
  SleepMeter& sleep_meter() { return sleep_; }

  /// While it lives, the thread does the layer's own work. That counts toward the cost of tracing, a crash is
  /// known to be in it, and the program's errno is kept.
  class Work {
   public:
    Work(Journal& journal, LayerWork kind, Nanos since)
        : journal_(journal),
          errno_(errno),
          outer_(journal.slot().layer_work.load(std::memory_order_relaxed)) {
      if (outer_ == LayerWork::none) journal.work_began_ = since;
      journal.slot().layer_work.store(kind, std::memory_order_relaxed);
    }
    ~Work() {
      if (outer_ == LayerWork::none) journal_.charge({journal_.work_began_, journal_.now()});
      journal_.slot().layer_work.store(outer_, std::memory_order_relaxed);
      errno = errno_;
    }
    Work(const Work&) = delete;
    Work& operator=(const Work&) = delete;

    /// What a callback or a signal handler has broken into.
    [[nodiscard]] LayerWork outer() const { return outer_; }

   private:
    Journal& journal_;
    int errno_;
    LayerWork outer_;
  };
  /// For a part of that work which has a record of its own.
  void leave_uncharged(Nanos time) { work_began_ += time; }

  /// Gives the head its begin, its stack if it `has_site`, and how long the thread slept before it.
  [[gnu::always_inline]] void begin_call(pool::Head& head, bool has_site) {
    head.begin = now();
    if (wants_stacks_ && (has_site || sleep_.is_due_before(head.begin))) prepare_call(head, has_site);
  }
  [[gnu::always_inline]] void end_call(pool::Head& head) {
    head.end = now();
    if (!wants_stacks_) return;
    head.cpu_percent = sleep_.end_call({head.begin, head.end});
    if (head.result != 0 && head.stack == 0) add_stack_of_failure(head);
  }

  /// In the child of a fork, which must not write to its parent's slots.
  static void forget_all();

 private:
  Journal(pool::Pool& shared, pool::Slot& slot)
      : Writer(shared, slot),
        slot_number_(static_cast<std::uint32_t>(&slot - shared.slots.data() + 1)),
        wants_stacks_(shared.control.wants_stacks) {}
  static Journal* adopt();
  [[gnu::noinline]] void prepare_call(pool::Head& head, bool has_site);
  [[gnu::noinline]] void add_stack_of_failure(pool::Head& head);
  [[gnu::noinline]] void note_sleep(pool::Head& head);
  /// 0 outside the recorded part.
  std::uint32_t number_of_stack(Nanos time, LayerWork interrupted);
  [[gnu::noinline]] void charge(Interval work);

  static constinit inline thread_local Journal* current = nullptr;
  static constinit inline thread_local bool was_refused = false;

  std::uint32_t slot_number_;
  bool wants_stacks_;
  std::uint64_t tokens_ = 0;
  QuickClock clock_;
  SleepMeter sleep_;
  Nanos work_began_ = 0;
  SpareStack spare_stack_;
  CallStacks stacks_{*this, spare_stack_};
  TransferDigests digests_{*this};
  Journal* next_ = nullptr;
  std::atomic<bool> is_taken_ = true;
  PendingEvents pending_;
};

}  // namespace cltare::layer
