#pragma once

#include <functional>
#include <vector>

#include "core/engine/split_search.h"
#include "core/engine/worker.h"

namespace cltare {

/// The workers of one run, which go through its steps together. Each step is recorded as a region.
class Team {
 public:
  /// `workers` has one for each of the run's devices. `has_work` is asked before each step, since an auto
  /// split changes who has rows.
  Team(std::vector<Worker*> workers, std::function<bool(DeviceIndex)> has_work, Track& own_track)
      : workers_(std::move(workers)), has_work_(std::move(has_work)), own_track_(own_track) {}

  /// Runs `task` at once on all workers that have work, waits for them, and then throws the first failure.
  SplitTimes step(Phase phase, const std::function<void(Backend&, DeviceIndex)>& task);

  /// Runs `task` on the calling thread, while the workers rest.
  void own_step(Phase phase, const std::function<void()>& task);

 private:
  std::vector<Worker*> workers_;
  std::function<bool(DeviceIndex)> has_work_;
  Track& own_track_;
  std::uint32_t steps_ = 0;
};

}  // namespace cltare
