#pragma once

#include <chrono>
#include <map>
#include <set>

#include "core/job/capacity.h"
#include "core/session/session.h"
#include "core/study/run_study.h"

namespace cltare {

/// Runs a study's jobs and probes. Those with the same first device share an engine, and a failure ends only
/// those. Its functions throw Failure (interrupted) once it is asked to stop.
class Bench {
 public:
  Bench(Study& study, const std::vector<DeviceInfo>& listing, const StudyHooks& hooks);

  [[nodiscard]] const StudyInfo& info() const { return study_.info; }
  /// What the host had free when the devices were listed.
  [[nodiscard]] std::uint64_t host_memory() const;
  [[nodiscard]] bool can_run(const Plan& plan) const { return !refusal_of(plan, listing_); }

  /// A probe of `device`, with the study's core limit and timeout.
  [[nodiscard]] Probe probe_of(Probe::Kind kind, const DeviceInfo& device) const;
  /// Makes the task a point, and runs it once. Gives its time, which is 0 for a probe, or none if it failed
  /// or can't be run; the study then has the error. Only an engine's first task can be cold.
  std::optional<Nanos> measure(EngineTask task);

  /// Runs the points in turn until their intervals are tight or the time is up.
  void repeat();

 private:
  using Clock = std::chrono::steady_clock;

  struct Entry {
    EngineTask task;
    std::string engine;   ///< The id of its first device.
    Nanos next_cost = 0;  ///< How long its next run should take.
    std::vector<std::shared_ptr<const Trial>> trials;
  };
  /// Points that are compared with each other, so all or none of them run again.
  using Group = std::vector<Entry>;

  [[nodiscard]] Nanos elapsed() const { return std::chrono::nanoseconds(Clock::now() - begin_).count(); }

  [[nodiscard]] bool wants_another_turn(const Group& group) const;
  std::optional<Nanos> run(Entry& entry);
  void add(Recording recording);
  void report_progress() const;

  Study& study_;
  const std::vector<DeviceInfo>& listing_;
  const StudyHooks& hooks_;
  Clock::time_point begin_ = Clock::now();
  int round_ = 1;
  std::vector<Group> groups_;
  std::map<std::string, Session> sessions_;  ///< By an entry's `engine`.
  std::set<std::string> failed_;             ///< The engines that have failed.
};

}  // namespace cltare
