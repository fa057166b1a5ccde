#include "core/session/watchdog.h"

#include <algorithm>
#include <functional>

#include "core/model/text.h"

namespace cltare {

Watchdog::Watchdog(const EngineTask& task)
    : timeout_(std::visit([](const auto& one) { return one.timeout; }, task)),
      recording_({.run = RunInfo{subject_of(task)}}) {}

void Watchdog::observe(const Batch& batch) {
  recording_.append({{.names = batch.names, .threads = batch.threads}});
  if (batch.heartbeat) recording_.heartbeat = batch.heartbeat;
  // Making inputs, verifying and OpenBLAS take as long as they take. Only a driver can hang.
  const bool waits_on_driver =
      std::ranges::any_of(suspect_calls(), [&](const Call& call) { return is_in_driver(call); });
  if (!batch.calls.empty() || !batch.timings.empty() || !waits_on_driver) last_progress_ = Clock::now();
}

bool Watchdog::has_hung() const {
  return Clock::now() - last_progress_ > std::chrono::nanoseconds(timeout_);
}

Error Watchdog::hang() const {
  return blame(ErrorCode::hang, "The run hung, with no progress for " + format_duration(timeout_) + ",",
               " If it is only slow, use a smaller size or start cltare with a longer --timeout.");
}

Error Watchdog::crash(const std::string& how) const {
  return blame(ErrorCode::crash, "The engine " + how, "");
}

bool Watchdog::is_in_driver(const Call& call) const {
  const DeviceIndex device = recording_.device_of(call.thread);
  return device != no_device && recording_.devices[device].type != DeviceType::host;
}

/// The crashed thread's call if it is known. A crash on a driver's own thread could belong to any open call.
std::vector<Call> Watchdog::suspect_calls() const {
  if (!recording_.heartbeat) return {};
  const Heartbeat& heartbeat = *recording_.heartbeat;
  std::vector<Call> calls = heartbeat.open_calls;
  const auto narrow_to = [&](auto is_likely) {
    if (std::ranges::any_of(calls, is_likely)) std::erase_if(calls, std::not_fn(is_likely));
  };
  narrow_to([&](const Call& call) { return call.thread == heartbeat.crashed_thread; });
  narrow_to([&](const Call& call) { return is_in_driver(call); });
  std::ranges::sort(calls, {}, &Call::begin);
  return calls;
}

Error Watchdog::blame(ErrorCode code, const std::string& what, const std::string& advice) const {
  Error error{code};
  std::vector<std::string> places;
  for (const Call& call : suspect_calls()) {
    const DeviceIndex index = recording_.device_of(call.thread);
    if (index == no_device) continue;
    const DeviceInfo& device = recording_.devices[index];
    if (places.empty()) {
      error.device = device.id;
      error.call = recording_.name(call.name);
    }
    places.push_back("in " + std::string(recording_.name(call.name)) + " on " + label(device));
  }
  error.message =
      what + " " + (places.empty() ? "outside any OpenCL call" : list_of_choices(places)) + "." + advice;
  return error;
}

}  // namespace cltare
