// How a traced program's records reach cltare.
//
// cltare makes one file of a fixed size, the pool, and all of the program's processes map it. So records
// outlive a crash, and no number of threads takes more memory. Each thread has a slot, from which hangs a
// chain of chunks with its records. It copies a record's words into its last chunk and then advances `used`.
// When that chunk is full, it takes a free one and links it in. The reader frees a chunk once it has read it
// and there is a next one. A chain has one writer and one reader, and so needs no lock.
//
// With no free chunk, a record is counted as lost, since the program must never wait for cltare. The reader
// trusts nothing in the pool, because the program can overwrite it. A record costs a few stores and no system
// call. Both sides come from one build, so this is not a stored format.
//
// A process locks the byte of the file that has its number. Its mapping keeps that lock until it ends, so the
// reader can tell when to free its slots without a process id, which means nothing across namespaces.
#pragma once

#include <fcntl.h>

#include <atomic>
#include <bit>

#include "core/io/pool_records.h"
#include "core/model/records.h"

namespace cltare::pool {

/// Names the pool's file.
constexpr const char* file_variable = "CLTARE_TRACE_POOL";
/// OPENCL_LAYERS as cltare set it, since ocl-icd cuts that one short.
constexpr const char* layers_variable = "CLTARE_TRACE_LAYERS";
/// The loader that the stand-in passes calls to.
constexpr const char* loader_variable = "CLTARE_TRACE_LOADER";

constexpr std::uint32_t most_chunks = 8192;
/// The first chunk is never used.
constexpr std::uint32_t no_chunk = 0;

/// Written by a thread that has taken a fatal signal.
struct CrashNote {
  std::atomic<std::int32_t> signal;  ///< Set last.
  Nanos time;
  std::uint32_t process;  ///< Its number.
  std::uint32_t slot;     ///< Counted from 1, or 0 if the thread has none.
  std::uint8_t was_sent;
  std::uint8_t lacked_memory;
  LayerWork layer_work;
  std::array<char, 256> module;
};

/// The launch that `cltare capture` wants. The layer sends it to the socket beside the pool's file.
struct CaptureOrder {
  /// Each message is one of these, a length in 8 bytes, and that many bytes. First comes the encoded Capture,
  /// and then all its memories before the launch and again after it. Between those, cltare answers with a
  /// byte. A refusal can come at any time.
  enum class Message : std::uint8_t { description, data, refusal };
  static constexpr const char* socket_suffix = ".capture";

  std::int64_t launch;  ///< Counted from 1, or 0 for none.
  std::atomic<std::int64_t> launches_seen;
  std::array<char, 1024> kernel;
};

struct Control {
  bool is_calls_only;
  bool wants_stacks;
  std::int32_t tracer;  ///< cltare's process id.
  Nanos started;        ///< When it started the program.
  // The part of the run to record. Outside it, commands get no events.
  std::atomic<Nanos> from;
  std::atomic<Nanos> until;
  std::atomic<std::uint32_t> processes;    ///< Each takes the next number.
  std::atomic<std::uint32_t> slots_taken;  ///< No later slot has ever had an owner.
  std::atomic<std::uint64_t> lost;
  std::atomic<Nanos> first_loss;
  std::atomic<Nanos> first_without_slot;  ///< The first record that was lost because its thread had none.
  CrashNote crash;
  CaptureOrder capture;

  [[nodiscard]] bool is_recording(Nanos time) const { return Interval{from, until}.contains(time); }

  void count_as_lost(Nanos time, std::uint64_t records = 1, bool lacks_slot = false) {
    if (time >= until || records == 0) return;
    Nanos none = 0;
    (lacks_slot ? first_without_slot : first_loss).compare_exchange_strong(none, time);
    lost += records;
  }
};

/// Calls of one query in a row, which become one record when the run ends.
struct OpenPolling {
  Head head;  ///< From the first call's begin to the last one's end.
  Polling calls;
};

struct alignas(64) Slot {
  std::atomic<std::uint64_t> owner;  ///< The process's number, and below that its own id. 0 while it is free.
  std::atomic<std::uint32_t> first_chunk;
  std::atomic<std::int32_t> thread;  ///< The system's id for it.
  /// The call that has not returned. Its begin is 0 if there is none.
  std::atomic<ApiFunction> open_function;
  std::atomic<Nanos> open_begin;
  std::atomic<std::uint64_t> open_queue;
  std::atomic<std::uint32_t> open_stack;
  std::atomic<LayerWork> layer_work;  ///< That the thread is doing now.
  std::atomic<Nanos> own_time;  ///< Of such work in the recorded part, without that of detours and digests.
  OpenPolling polling;          ///< The reader takes it only at the end.
};

struct alignas(64) Chunk {
  static constexpr std::uint32_t capacity = 1023;

  std::atomic<std::uint32_t> used;
  std::atomic<std::uint32_t> next;
  std::array<std::uint64_t, capacity> words;
};

/// All zeros at first. Where room is short the file ends among the chunks, and the rest count as taken.
struct Pool {
  Control control;
  alignas(64) std::array<std::atomic<std::uint64_t>, most_chunks / 64> taken;  ///< A bit for each chunk.
  std::array<Slot, most_threads> slots;
  std::array<Chunk, most_chunks> chunks;

  /// The lowest free one, so that a program whose reader keeps up touches little memory.
  std::uint32_t take_chunk() {
    for (std::uint32_t word = 0; word < taken.size(); ++word) {
      for (std::uint64_t bits = taken[word].load(std::memory_order_relaxed); ~bits != 0;) {
        const int bit = std::countr_one(bits);
        if (taken[word].compare_exchange_weak(bits, bits | std::uint64_t{1} << bit)) return 64 * word + bit;
      }
    }
    return no_chunk;
  }

  void free_chunk(std::uint32_t index) { taken[index / 64] &= ~(std::uint64_t{1} << index % 64); }
};

/// The lock of the process with that number. With 0, that of any process.
inline struct flock lock_of(std::uint32_t process) {
  struct flock lock{};
  lock.l_type = F_WRLCK;
  lock.l_start = process;
  lock.l_len = process != 0 ? 1 : 0;
  return lock;
}

}  // namespace cltare::pool
