#include "core/session/session.h"

#include <algorithm>
#include <ctime>

#include "core/io/codec.h"
#include "core/model/text.h"
#include "core/model/version.h"
#include "core/session/engine_process.h"
#include "core/session/watchdog.h"
#include "core/system/driver_caches.h"
#include "core/system/measuring.h"

namespace cltare {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// Devices without rows count too, so that the slider can leave its end without a new engine.
Libraries libraries_of(const EngineTask& task) {
  Libraries libraries;
  for (const DeviceInfo& device : devices_of(task)) {
    if (!device.library.empty()) libraries.insert(device.library);
  }
  return libraries;
}

bool is_cold(const EngineTask& task) {
  return std::visit([](const auto& one) { return one.cold; }, task);
}

/// Other drivers go on without their cache. PoCL fails in whatever call first needs it, and doesn't say why.
std::optional<Error> cache_failure(const EngineTask& task, const Error& error) {
  const auto is_pocl = [&](const DeviceInfo& device) {
    return device.id == error.device && device.platform == "Portable Computing Language";
  };
  const bool is_drivers = error.code == ErrorCode::driver_error || error.code == ErrorCode::build_failed ||
                          error.code == ErrorCode::crash;
  if (!is_drivers || is_cold(task) || std::ranges::none_of(devices_of(task), is_pocl)) return std::nullopt;
  const std::optional<std::string> reason = why_pocl_cannot_cache();
  if (!reason) return std::nullopt;
  return Error{
      ErrorCode::write_failed,
      "PoCL can't write its cache in " + *reason +
          ". Make that folder writable, point POCL_CACHE_DIR at one that is, or start cold (--cold).",
      error.device, error.call};
}

/// A sentence to add where the user's own kernel is the likely cause.
std::string suspicion_of_kernel(const Plan& plan, const Error& error) {
  if (plan.kernel != Kernel::file || (plan.capture && error.code == ErrorCode::wrong_result)) return "";
  const std::string kernel = " The kernel in " + kernel_label(plan);
  if (error.code == ErrorCode::wrong_result) {
    return kernel + " must write all of c = a·b, row-major, in " +
           (plan.precision == Precision::f64 ? "double." : "float.");
  }
  const FunctionInfo& function = function_info(error.call);
  const bool was_launching = function.id == ApiFunction::clEnqueueNDRangeKernel;
  if (plan.capture && error.code == ErrorCode::driver_error &&
      (was_launching || function.id == ApiFunction::clCreateKernel ||
       function.id == ApiFunction::clSetKernelArg))
    return kernel + " must keep the name and the arguments of " + in_quotes(plan.capture->kernel) +
           ", and suit its local size.";
  const bool was_running = was_launching || function.role == FunctionRole::finish ||
                           function.id == ApiFunction::clEnqueueReadBuffer;
  if (!was_running) return "";
  if (error.code == ErrorCode::hang)
    return kernel + " did not finish: look for an endless loop, or a barrier that some work-items skip.";
  // An error from the enqueue call itself means that the kernel never started.
  if (error.code == ErrorCode::driver_error && was_launching) {
    return kernel + " was not launched: check that the local size (--local) suits it.";
  }
  return kernel + " probably crashed: look for an index outside " +
         (plan.capture ? "a buffer." : "a, b or c.");
}

/// Asks the engine to stop, which it does between steps, and says when asking has taken too long.
class Stopper {
 public:
  bool must_kill(const EngineProcess& engine, Interruption interruption) {
    if (interruption == Interruption::none) return false;
    if (deadline_ == Clock::time_point::max()) engine.send({.kind = Request::Kind::stop});
    deadline_ = std::min(deadline_, Clock::now() + (interruption == Interruption::stop ? 250ms : 5000ms));
    return Clock::now() >= deadline_;
  }

 private:
  Clock::time_point deadline_ = Clock::time_point::max();
};

}  // namespace

Session::Session(Logging logging) : logging_(logging) {}
Session::~Session() = default;

Start Session::start_for(const EngineTask& task) {
  if (engine_) engine_->receive(0ms);  // Notices an engine that died while it rested.
  if (engine_ && (is_cold(task) || engine_->has_ended() ||
                  !std::ranges::includes(engine_->libraries(), libraries_of(task)))) {
    engine_.reset();
  }
  if (engine_) return Start::warm;
  return is_cold(task) ? Start::cold : Start::new_process;
}

void Session::run(const EngineTask& task, const BatchSink& sink, const InterruptionSource& interruption) {
  const Measuring measuring;
  Outcome outcome = attempt(task, sink, interruption);
  // The repeat has a new engine, so a cold run is still cold.
  while (outcome.error && outcome.error->code == ErrorCode::untrusted_timer &&
         timer_faults_.emplace(outcome.error->device, outcome.error->message).second) {
    outcome = attempt(task, sink, interruption);
  }
  if (const auto cause = outcome.error ? cache_failure(task, *outcome.error) : std::nullopt) {
    outcome.error = cause;
  } else if (const auto* plan = std::get_if<Plan>(&task); plan != nullptr && outcome.error) {
    outcome.error->message += suspicion_of_kernel(*plan, *outcome.error);
  }
  sink({.outcome = outcome});
}

Recording Session::record(const EngineTask& task, const std::function<bool()>& should_stop,
                          const BatchSink& observer) {
  Recording recording;
  const auto sink = [&](const Batch& batch) {
    recording.append(batch);
    if (observer) observer(batch);
  };
  run(task, sink, [&] { return should_stop() ? Interruption::stop : Interruption::none; });
  return recording;
}

Outcome Session::attempt(EngineTask task, const BatchSink& sink, const InterruptionSource& interruption) {
  const auto note_timer_fault = [&](auto& part) {
    if (const auto fault = timer_faults_.find(part.device.id); fault != timer_faults_.end())
      part.timer_fault = fault->second;
  };
  if (auto* plan = std::get_if<Plan>(&task)) std::ranges::for_each(plan->shares, note_timer_fault);
  if (auto* probe = std::get_if<Probe>(&task)) note_timer_fault(*probe);
  sink({.run = RunInfo{subject_of(task), start_for(task), std::string(version()), std::time(nullptr)}});
  Outcome outcome;
  try {
    outcome = follow(task, sink, interruption);
  } catch (...) {
    engine_.reset();
    throw;
  }
  // After a failure, nothing in the driver can be trusted.
  if (outcome.error && outcome.error->code != ErrorCode::interrupted) engine_.reset();
  return outcome;
}

Outcome Session::follow(const EngineTask& task, const BatchSink& sink,
                        const InterruptionSource& interruption) {
  try {
    if (!engine_) {
      engine_ = std::make_unique<EngineProcess>(libraries_of(task),
                                                is_cold(task) ? Caches::empty : Caches::users_own);
    }
  } catch (const Failure& failure) {
    return {.error = failure.error()};
  }
  engine_->send({.kind = Request::Kind::run, .task = task, .is_quiet = logging_ == Logging::quiet});

  Watchdog watchdog(task);
  Stopper stopper;
  while (true) {
    std::optional<Batch> batch;
    try {
      if (const auto payload = engine_->receive(20ms)) batch = decode_batch(*payload);
    } catch (const Failure&) {
      return {.error = watchdog.crash("sent damaged records")};
    }
    if (batch) {
      const auto outcome = std::exchange(batch->outcome, std::nullopt);
      sink(*batch);
      if (outcome) return *outcome;
      watchdog.observe(*batch);
    }
    if (engine_->has_ended()) return {.error = watchdog.crash(engine_->end())};
    // Only with nothing left to read: this process may be the one that stood still.
    if (!batch && watchdog.has_hung()) return {.error = watchdog.hang()};
    if (stopper.must_kill(*engine_, interruption())) {
      engine_.reset();
      return {.error = stopped_run()};
    }
  }
}

}  // namespace cltare
