#pragma once

#include <chrono>

#include "core/model/recording.h"

namespace cltare {

/// Follows a run's batches, to tell when it has hung and to say where a hang or a crash struck.
class Watchdog {
 public:
  explicit Watchdog(const EngineTask& task);

  void observe(const Batch& batch);
  [[nodiscard]] bool has_hung() const;

  [[nodiscard]] Error hang() const;
  /// `how` continues "The engine ...".
  [[nodiscard]] Error crash(const std::string& how) const;

 private:
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] std::vector<Call> suspect_calls() const;
  [[nodiscard]] bool is_in_driver(const Call& call) const;
  [[nodiscard]] Error blame(ErrorCode code, const std::string& what, const std::string& advice) const;

  Nanos timeout_;
  Recording recording_;  ///< Only names, threads and the latest heartbeat, so it doesn't grow with the run.
  Clock::time_point last_progress_ = Clock::now();
};

}  // namespace cltare
