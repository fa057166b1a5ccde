#pragma once

#include <functional>
#include <map>
#include <memory>

#include "core/model/trace.h"

namespace cltare {

class EngineProcess;

enum class Interruption : std::uint8_t {
  none,
  superseded,  ///< Another plan waits. It is worth some seconds to keep the engine warm for it.
  stop,        ///< Takes effect within a second, whatever the driver is doing.
};

/// Runs plans, one at a time, on an engine that it starts, keeps warm and replaces as needed.
class Session {
 public:
  using BatchSink = std::function<void(const Trace&)>;
  using InterruptionSource = std::function<Interruption()>;

  Session();
  ~Session();
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  /// Passes the run's batches to `sink` as they come. The first has the plan and the last has the
  /// outcome, however the run ends. If a device's stamps prove wrong, the run begins again, with another
  /// batch that has the plan. Throws only what `sink` throws.
  void run(const Plan& plan, const BatchSink& sink, const InterruptionSource& interruption);

 private:
  [[nodiscard]] Start start_for(const Plan& plan);
  Outcome attempt(Plan plan, const BatchSink& sink, const InterruptionSource& interruption);
  Outcome follow(const RunInfo& run, const BatchSink& sink, const InterruptionSource& interruption);

  std::unique_ptr<EngineProcess> engine_;
  std::map<std::string, std::string> timer_faults_;  ///< By device id.
};

}  // namespace cltare
