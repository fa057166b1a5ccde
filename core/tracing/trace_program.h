#pragma once

#include <functional>

#include "core/model/recording.h"
#include "core/system/spawn.h"

namespace cltare {

class CaptureReceiver;

struct Launch {
  Program program;  ///< An empty folder means the current one.
  EnvironmentChanges environment;
  bool is_cold = false;
  std::string loader;  ///< One to stand in for, where cltare can't foresee it.
  bool wants_stacks = true;
  bool wants_samples = true;  ///< Only with stacks.
  std::string input;  ///< A file to read from, where the output is captured. It is relative to the folder.
};

struct TracingHooks {
  /// The first batch has the program. One has an outcome as soon as the recording is whole. Later ones
  /// may repeat that, with the exit status and with what was measured afterwards.
  std::function<void(const Batch&)> on_batch;
  /// Asked often. A signal to send to the program, or 0. If it is not set, cltare's own are passed on.
  std::function<int()> next_signal;
  /// If it is set, the program's output goes here and not to cltare's own streams.
  std::function<void(const std::string&)> on_output;
  /// Called if the recording ends while the program runs on.
  std::function<void()> on_recording_end;
  CaptureReceiver* capture = nullptr;  ///< Gets one launch, if it is set.
};

/// Runs the program with the layer, until it ends. Throws Failure if it can't be started. If it made no
/// OpenCL call that the layer saw, the outcome's error says why. If `on_batch` or anything else fails
/// meanwhile, the recording ends there with a Gap, and the program runs on. Gives whether the user has asked
/// for a stop.
bool trace_program(const Launch& launch, const TracingHooks& hooks);

}  // namespace cltare
