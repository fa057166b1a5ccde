#pragma once

#include "core/io/output_file.h"
#include "core/tracing/trace_program.h"

namespace cltare {

struct CaptureRequest {
  Launch launch;
  std::string kernel;
  std::int64_t number = 1;  ///< Of the launch, counted from 1.
};

struct CaptureResult {
  CapturedLaunch launch;
  std::optional<int> exit_status;
};

/// Runs that multiply once in a cltare of its own, on its OpenCL device with the most rows. Its kernel must
/// not be the tuned one. Throws Failure.
CaptureRequest capture_of_multiply(const Plan& job);

/// "blur.capture.cltare".
std::string capture_file_name(const std::string& kernel);

/// Traces the program to its end, and saves that launch to `file`, with what the trace says of its kernel.
/// `hooks.on_recording_end` is called if the program runs on for a while after the launch. Throws Failure,
/// and then leaves an earlier file as it was.
CaptureResult capture_launch(const CaptureRequest& request, OutputFile& file, TracingHooks hooks);

}  // namespace cltare
