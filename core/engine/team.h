#pragma once

#include <functional>
#include <vector>

#include "core/engine/worker.h"

namespace cltare {

/// The workers of one plan, which go through its steps together.
class Team {
 public:
  /// `workers` has one for each of the plan's devices, null where it has no rows.
  Team(std::vector<Worker*> workers, Track& own_track)
      : workers_(std::move(workers)), own_track_(own_track) {}

  /// Runs `task` on all workers at once, waits for them, and then throws the first failure.
  void step(Phase phase, const std::function<void(Backend&, DeviceIndex)>& task);

  /// Runs `task` on the calling thread, while the workers rest.
  void own_step(Phase phase, const std::function<void()>& task);

 private:
  std::vector<Worker*> workers_;
  Track& own_track_;
  std::uint32_t steps_ = 0;
};

}  // namespace cltare
