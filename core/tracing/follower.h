#pragma once

#include "core/sampling/sampler.h"
#include "core/tracing/drain.h"
#include "core/tracing/process_watch.h"
#include "core/tracing/trace_program.h"
#include "core/tracing/user_process.h"

namespace cltare {

/// Hands a running program's records on batch by batch, with the marks of the recorded part, its gaps, and at
/// last the outcome.
class Follower {
 public:
  Follower(const Program& program, Drain& drain, const TracingHooks& hooks)
      : program_(program), drain_(drain), hooks_(hooks), watch_(drain.pool_path()) {}

  /// The rings are on, and the drain knows its part.
  void sample(PerfRings rings);
  /// Whatever goes wrong here ends only the recording.
  void step(UserProcess& process, const std::optional<UserProcess::Ending>& ending);
  void note_signal_sent() { was_stopped_ = true; }

 private:
  void send_batch(const std::optional<UserProcess::Ending>& ending);
  /// Their stacks come with the drain's next batch.
  std::vector<Sample> take_samples(Nanos now, bool has_program_ended);
  /// Gives the batch its outcome, once the program has ended or the recording's time is up.
  void conclude(Batch& batch, const std::optional<UserProcess::Ending>& ending, Nanos now) const;
  [[nodiscard]] std::optional<std::string> left_running() const;
  [[nodiscard]] Outcome outcome_of(const UserProcess::Ending& ending) const;
  [[nodiscard]] std::string why_nothing_was_recorded(const UserProcess::Ending& ending) const;
  [[nodiscard]] Error nothing_recorded(const UserProcess::Ending& ending) const;

  const Program& program_;
  Drain& drain_;
  const TracingHooks& hooks_;
  ProcessWatch watch_;
  Symboliser symboliser_;
  std::optional<Sampler> sampler_;
  std::uint64_t lost_samples_ = 0;
  Nanos last_batch_ = 0;
  Interval cpu_time_;  ///< This process's, at the first batch and at the latest in the recorded part.
  // Whether the marks of the recorded part have been handed on.
  bool has_begun_ = false;
  bool has_ended_ = false;
  bool was_stopped_ = false;
};

}  // namespace cltare
