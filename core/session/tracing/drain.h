#pragma once

#include <mutex>
#include <thread>

#include "core/session/tracing/translator.h"

namespace cltare {

/// Empties the program's rings on a thread of its own, so that a slow disk or a long analysis loses nothing.
class Drain {
 public:
  /// Throws Failure.
  Drain(const std::filesystem::path& folder, bool is_calls_only);

  /// All that had happened by `until`, which is not in the future, with a heartbeat at that time.
  Batch take_batch(Nanos until, pid_t first_process);

  [[nodiscard]] bool has_seen_calls();
  [[nodiscard]] bool was_layer_loaded() const { return folder_.control().processes > 0; }

 private:
  struct Source {
    RingReader ring;
    ThreadId thread{};
  };

  /// Gives the count of records.
  std::size_t drain(Nanos until);
  void drop_ended_processes();
  void add_to(Heartbeat& heartbeat, const Source& source);

  std::mutex mutex_;
  RingFolder folder_;
  Translator translator_;
  std::vector<Source> sources_;
  Heartbeat dropped_;  ///< The counts of rings that are gone, and the calls in which they ended.
  std::jthread thread_;
};

}  // namespace cltare
