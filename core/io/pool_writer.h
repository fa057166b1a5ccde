#pragma once

#include <utility>

#include "core/io/pool.h"

namespace cltare::pool {

/// The writing end of one slot. Nothing here locks, allocates or waits.
class Writer {
 public:
  /// Null if all slots have owners. `id` is what the process takes its own id to be.
  static Slot* take_slot(Pool& pool, std::uint32_t process, std::uint32_t id) {
    for (std::uint32_t index = 0; index < most_threads; ++index) {
      std::uint64_t none = 0;
      Slot& slot = pool.slots[index];
      if (slot.owner != 0 || !slot.owner.compare_exchange_strong(none, std::uint64_t{process} << 32 | id))
        continue;
      std::uint32_t taken = pool.control.slots_taken;
      while (taken <= index && !pool.control.slots_taken.compare_exchange_weak(taken, index + 1)) continue;
      return &slot;
    }
    return nullptr;
  }

  Writer(Pool& pool, Slot& slot) : pool_(pool), slot_(slot) {}

  [[nodiscard]] Slot& slot() const { return slot_; }

  [[gnu::always_inline]] void write(const Head& head, std::span<const std::uint64_t> body = {}) {
    if (repeats_ == folding) end_polling();
    repeats_ = 0;
    append(head, body);
  }

  /// For a record that says nothing of the program. So it doesn't end a run of queries, and where there is
  /// no room for it, none of the program's records is lost.
  void write_aside(const Head& head) { append(head, {}, 0); }

  /// It is too large for the program's stack, so each writer has one.
  Body& new_body() { return body_.clear(); }
  [[gnu::noinline]] void write_parts(const Head& head, const auto&... parts) {
    new_body();
    (body_.add(parts), ...);
    write(head, body_.words());
  }

  /// For a call that only asks `what`. A program that polls makes millions of them a second, so a long run of
  /// one query becomes a counted record now and then.
  [[gnu::always_inline]] void write_query(const Head& head, std::uint32_t what) {
    const Query query{head.function, head.result, what};
    if (std::exchange(query_, query) != query) {
      write(head);
    } else if (repeats_ < least_repeats()) {
      ++repeats_;
      append(head, {});
    } else {
      if (std::exchange(repeats_, folding) != folding) polling_stack_ = head.stack;
      OpenPolling& polling = slot_.polling;
      if (head.end - polling.head.begin > longest_polling) end_polling();
      if (polling.calls.count == 0) {
        polling = {head};
        polling.head.stack = polling_stack_;
      } else {
        polling.head.asleep_us += std::min(head.asleep_us, UINT32_MAX - polling.head.asleep_us);
      }
      polling.head.end = head.end;
      polling.calls = {polling.calls.count + 1, polling.calls.time + head.end - head.begin};
    }
  }

  /// Whether the same query once more would begin a run, all of whose records then get that call's stack.
  [[nodiscard]] bool is_about_to_fold() const { return repeats_ == least_repeats(); }

 private:
  static constexpr std::uint32_t folding = UINT32_MAX;
  /// The record says only how much of this stretch its calls took, and not where they lay in it.
  static constexpr Nanos longest_polling = 10 * millisecond;

  struct Query {
    ApiFunction function{};
    std::int32_t result = 0;
    std::uint32_t what = 0;

    bool operator==(const Query&) const = default;
  };

  /// A GPU's short kernel ends after a dozen polls, so those must fold early.
  [[nodiscard]] std::uint32_t least_repeats() const {
    return query_.function == ApiFunction::clGetEventInfo ? 2 : 32;
  }

  [[gnu::noinline]] void end_polling() {
    Head head = slot_.polling.head;
    head.type = Type::polling;
    const Polling calls = std::exchange(slot_.polling.calls, {});
    if (calls.count > 0) append(head, std::bit_cast<std::array<std::uint64_t, 2>>(calls), calls.count);
  }

  [[gnu::noinline]] bool take_chunk() {
    const std::uint32_t index = pool_.take_chunk();
    if (index == no_chunk) return false;
    Chunk& chunk = pool_.chunks[index];
    // The chunk's last writer handed it on through the reader's process, which ThreadSanitizer can't see.
    chunk.next.exchange(no_chunk, std::memory_order_acquire);
    chunk.used.store(used_ = 0, std::memory_order_relaxed);
    (chunk_ != nullptr ? chunk_->next : slot_.first_chunk).store(index, std::memory_order_release);
    chunk_ = &chunk;
    return true;
  }

  [[gnu::always_inline]] void append(const Head& head, std::span<const std::uint64_t> body,
                                     std::uint64_t records = 1) {
    if (used_ + head_words + body.size() > Chunk::capacity && !take_chunk()) {
      pool_.control.count_as_lost(head.begin, records);
      return;
    }
    std::uint64_t* next = &chunk_->words[used_];
    for (const std::uint64_t word : pack(head, body.size())) *next++ = word;
    for (const std::uint64_t word : body) *next++ = word;
    used_ += static_cast<std::uint32_t>(head_words + body.size());
    chunk_->used.store(used_, std::memory_order_release);
    // The reader's core had these lines last.
    __builtin_prefetch(&chunk_->words[std::min(used_ + 64, Chunk::capacity - 1)], 1);
  }

  Pool& pool_;
  Slot& slot_;
  Chunk* chunk_ = nullptr;
  std::uint32_t used_ = Chunk::capacity;
  std::uint32_t repeats_ = 0;
  std::uint32_t polling_stack_ = 0;  ///< Of `query_`, since any other record.
  Query query_;
  Body body_;
};

}  // namespace cltare::pool
