#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "core/engine/team.h"

#include "core/io/descriptor.h"

namespace cltare {

/// Runs plans. It keeps its workers, their contexts and programs, and the last inputs, so that a plan
/// which differs only in its split starts at once.
class Engine {
 public:
  /// Streams the records, the outcome last. `should_stop` is asked between steps. After a failure,
  /// commands may still be using the arrays, so the process must end without destroying the engine.
  Outcome run(const Plan& plan, const Descriptor& stream, const std::function<bool()>& should_stop);

 private:
  Worker& worker_for(const Plan& plan, const DeviceInfo& device);
  Outcome run_steps(const Plan& plan, Team& team, const std::function<bool()>& should_stop);
  void make_inputs(const Plan& plan);
  void run_first(const Plan& plan, Team& team);
  /// False if they were stopped.
  bool run_iterations(const Plan& plan, Team& team, const std::function<bool()>& should_stop);
  bool run_tuned(const Plan& plan, Team& team, const std::function<bool()>& should_stop);
  void verify(const Plan& plan, Team& team);
  [[nodiscard]] Assignment assignment(const Plan& plan, DeviceIndex device) const;

  Track own_track_;
  Plan inputs_plan_;  ///< That the arrays were made for.
  std::unique_ptr<Arrays> arrays_;
  Check check_;
  /// By device id and compute units, since a context holds one sub-device for good.
  std::map<std::pair<std::string, std::uint32_t>, Worker> workers_;
};

}  // namespace cltare
