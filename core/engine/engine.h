#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "core/engine/team.h"

#include "core/io/descriptor.h"
#include "core/model/request.h"

namespace cltare {

/// Runs jobs and probes. It keeps its workers, their contexts and programs, and the last inputs, so that a
/// plan which differs only in its split starts at once.
class Engine {
 public:
  /// Streams the records, the outcome last. `should_stop` is asked between steps. After a failure,
  /// commands may still be using the arrays, so the process must end without destroying the engine.
  Outcome run(const Request& request, const Descriptor& stream, const std::function<bool()>& should_stop);

 private:
  Worker& worker_for(const DeviceInfo& device);
  Outcome run_job(Plan plan, const Descriptor& stream, const std::function<bool()>& should_stop);
  Outcome run_probe(const Probe& probe, const Descriptor& stream);
  /// Records all that `steps` does with the workers, of which there is one for each device or null.
  Outcome record(const std::vector<Worker*>& workers, const Descriptor& stream,
                 const std::function<Outcome()>& steps);
  Outcome run_steps(Plan& plan, Team& team, const std::function<bool()>& should_stop);
  void make_inputs(const Plan& plan);
  /// Gets the devices ready and computes one result. Its steps are of `phase`.
  void run_first(const Plan& plan, Team& team, Phase phase);
  /// Changes the plan's shares, and leaves the devices ready for them. False if it was stopped.
  bool choose_split(Plan& plan, Team& team, const std::function<bool()>& should_stop);
  /// False if they were stopped.
  bool run_iterations(const Plan& plan, Team& team, const std::function<bool()>& should_stop);
  bool run_tuned(const Plan& plan, Team& team, const std::function<bool()>& should_stop);
  void verify(const Plan& plan, Team& team);
  [[nodiscard]] Assignment assignment(const Plan& plan, DeviceIndex device) const;

  Track own_track_;
  Plan inputs_plan_;  ///< That the arrays were made for.
  std::unique_ptr<JobData> data_;
  std::uint64_t room_on_host_ = 0;  ///< What was free before the arrays were made.
  std::uint64_t runs_ = 0;
  std::map<std::string, Worker> workers_;  ///< By device id.
};

}  // namespace cltare
