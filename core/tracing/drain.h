#pragma once

#include <mutex>
#include <set>
#include <thread>

#include "core/sampling/thread_ledger.h"
#include "core/tracing/pool_reader.h"
#include "core/tracing/translator.h"

namespace cltare {

/// Empties the pool on a thread of its own, so that a slow disk or a long analysis loses nothing.
class Drain {
 public:
  /// Throws Failure.
  Drain(const std::filesystem::path& folder, const Program& program);

  [[nodiscard]] const std::filesystem::path& pool_path() const { return pool_.path(); }
  pool::CaptureOrder& capture_order() { return pool_.control().capture; }

  /// Keeps only the calls in `part`. Set it before the program starts. A recording that grows too large
  /// ends sooner, and later calls then count as lost.
  void record(Interval part);
  /// Ends that part early after a failure, which may have cost a batch that later ones would refer to.
  void abandon(const std::exception& failure, Nanos last_whole_batch);
  [[nodiscard]] Interval part();

  /// All that had happened by `until`, which is not in the future, with a heartbeat at that time or at the
  /// part's end. Throws whatever went wrong since the last call, as when memory ran out.
  Batch take_batch(Nanos until, bool is_last);

  [[nodiscard]] bool has_seen_calls();
  /// The id of each process that has made a call, in its own namespace.
  [[nodiscard]] std::set<std::uint32_t> process_ids();

  // These three serve a sampler.
  /// The calls since the last time, with those that have not returned by `until`. With `is_last`, no more are
  /// gathered.
  std::vector<CallSpan> take_call_spans(Nanos until, bool is_last);
  /// It comes with the next batch.
  StackId add_stack(std::span<const Location> locations);
  /// The first few of those that are neither in a call nor in the layer.
  std::vector<SystemThread> threads_in_own_code();
  [[nodiscard]] bool was_layer_loaded() const { return pool_.control().processes > 0; }
  [[nodiscard]] bool is_any_process_attached() const { return pool_.is_attached(0).value_or(false); }

 private:
  struct Source {
    PoolReader::Cursor cursor;
    ThreadId thread{};
    std::uint32_t system_id = 0;  ///< Of the thread that wrote its latest record.
  };

  void cut_short(const Gap& reason);
  /// Gives the count of records.
  std::size_t drain(Nanos until);
  PoolReader::Take taker_for(Source& source);
  void note_span(const Source& source, const pool::Head& head);
  std::uint32_t id_of_process(const PoolReader::Cursor& cursor);
  void take_crash_note();
  void drop_ended_processes();
  void add_slot_state(Heartbeat& heartbeat, const Source& source);
  [[nodiscard]] Heartbeat heartbeat_at(Nanos time);

  std::mutex mutex_;
  PoolReader pool_;
  Translator translator_;
  std::vector<Source> sources_;
  std::map<std::uint32_t, std::uint32_t> ids_;         ///< In the recording, by the number in the pool.
  std::map<std::uint32_t, std::uint32_t> uses_of_id_;  ///< By a process's own id.
  Heartbeat settled_;  ///< What is known for good: a crash, and all about processes that have ended.
  std::optional<std::vector<CallSpan>> spans_;  ///< None unless they are wanted.
  Nanos drained_until_ = 0;
  std::size_t records_ = 0;
  std::size_t events_taken_ = 0;  ///< In earlier batches.
  std::size_t events_checked_ = 0;
  std::exception_ptr failure_;
  bool is_abandoned_ = false;
  std::jthread thread_;
};

}  // namespace cltare
