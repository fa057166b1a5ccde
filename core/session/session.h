#pragma once

#include <functional>
#include <map>
#include <memory>

#include "core/model/recording.h"

namespace cltare {

class EngineProcess;

enum class Interruption : std::uint8_t {
  none,
  superseded,  ///< Another plan waits. It is worth some seconds to keep the engine warm for it.
  stop,        ///< Takes effect within a second, whatever the driver is doing.
};

/// Runs jobs and probes, one at a time, on an engine that it starts, keeps warm and replaces as needed.
class Session {
 public:
  using BatchSink = std::function<void(const Batch&)>;
  using InterruptionSource = std::function<Interruption()>;

  /// A quiet session's runs are named only in the engine's log file, as suits a study's many.
  enum class Logging : std::uint8_t { normal, quiet };

  explicit Session(Logging logging = Logging::normal);
  ~Session();
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  /// Passes the run's batches to `sink` as they come. The first has the task and the last has the
  /// outcome, however the run ends. If a device's timestamps prove wrong, the run begins again, with another
  /// batch that has the task. Throws only what `sink` throws.
  void run(const EngineTask& task, const BatchSink& sink, const InterruptionSource& interruption);

  /// The same, but it gathers the batches. Each also goes to `observer`.
  Recording record(const EngineTask& task, const std::function<bool()>& should_stop,
                   const BatchSink& observer = {});

 private:
  [[nodiscard]] Start start_for(const EngineTask& task);
  Outcome attempt(EngineTask task, const BatchSink& sink, const InterruptionSource& interruption);
  Outcome follow(const EngineTask& task, const BatchSink& sink, const InterruptionSource& interruption);

  Logging logging_;
  std::unique_ptr<EngineProcess> engine_;
  std::map<std::string, std::string> timer_faults_;  ///< By device id.
};

}  // namespace cltare
