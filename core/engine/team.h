#pragma once

#include <functional>
#include <vector>

#include "core/engine/worker.h"
#include "core/job/split_search.h"

namespace cltare {

/// The workers of one plan, which go through its steps together.
class Team {
 public:
  /// `workers` has one for each of the plan's devices, null where it can get no rows.
  Team(const Plan& plan, std::vector<Worker*> workers, Track& own_track)
      : plan_(plan), workers_(std::move(workers)), own_track_(own_track) {}

  /// Runs `task` at once on all workers that have rows, waits for them, and then throws the first failure.
  SplitTimes step(Phase phase, const std::function<void(Backend&, DeviceIndex)>& task);

  /// Runs `task` on the calling thread, while the workers rest.
  void own_step(Phase phase, const std::function<void()>& task);

 private:
  const Plan& plan_;  ///< Its shares may change between steps.
  std::vector<Worker*> workers_;
  Track& own_track_;
  std::uint32_t steps_ = 0;
};

}  // namespace cltare
