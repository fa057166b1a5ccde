#include "core/session/watchdog.h"

#include <algorithm>
#include <functional>

#include "core/model/text.h"

namespace cltare {

void Watchdog::observe(const Trace& batch) {
  trace_.append({.names = batch.names, .threads = batch.threads, .pulse = batch.pulse});
  // Making inputs, verifying and OpenBLAS take as long as they take. Only a driver can hang.
  const bool waits_on_driver =
      std::ranges::any_of(suspect_calls(), [&](const Call& call) { return is_in_driver(call); });
  if (!batch.calls.empty() || !batch.timings.empty() || !waits_on_driver) last_progress_ = Clock::now();
}

bool Watchdog::has_hung() const {
  return Clock::now() - last_progress_ > std::chrono::nanoseconds(trace_.plan().timeout);
}

Error Watchdog::hang() const {
  return blame(ErrorCode::hang,
               "The run hung, with no progress for " + format_duration(trace_.plan().timeout) + ",",
               " If it is only slow, use a smaller size or a longer --timeout.");
}

Error Watchdog::crash(const std::string& how) const {
  return blame(ErrorCode::crash, "The engine " + how, "");
}

bool Watchdog::is_in_driver(const Call& call) const {
  const DeviceIndex device = trace_.device_of(call.thread);
  return device != no_device && trace_.plan().shares[device].device.type != DeviceType::host;
}

/// The crashed thread's call if it is known. A crash on a driver's own thread could belong to any open call.
std::vector<Call> Watchdog::suspect_calls() const {
  if (!trace_.pulse) return {};
  const Pulse& pulse = *trace_.pulse;
  std::vector<Call> calls = pulse.open_calls;
  const auto narrow_to = [&](auto is_likely) {
    if (std::ranges::any_of(calls, is_likely)) std::erase_if(calls, std::not_fn(is_likely));
  };
  narrow_to([&](const Call& call) { return call.thread == pulse.crashed_thread; });
  narrow_to([&](const Call& call) { return is_in_driver(call); });
  std::ranges::sort(calls, {}, &Call::begin);
  return calls;
}

Error Watchdog::blame(ErrorCode code, const std::string& what, const std::string& advice) const {
  Error error{code};
  std::vector<std::string> places;
  for (const Call& call : suspect_calls()) {
    const DeviceIndex index = trace_.device_of(call.thread);
    if (index == no_device) continue;
    const DeviceInfo& device = trace_.plan().shares[index].device;
    if (places.empty()) {
      error.device = device.id;
      error.call = trace_.name(call.name);
    }
    places.push_back("in " + std::string(trace_.name(call.name)) + " on " + label(device));
  }
  error.message =
      what + " " + (places.empty() ? "outside any OpenCL call" : list_of_choices(places)) + "." + advice;
  return error;
}

}  // namespace cltare
