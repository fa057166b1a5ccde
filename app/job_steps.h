// From the flags to a recording, for the commands that run a job.
#pragma once

#include "app/arguments.h"
#include "core/io/growing_file.h"
#include "core/session/session.h"

namespace cltare {

/// Checks the job's flags, lists the devices and prints their problems. Throws Failure.
std::vector<DeviceInfo> devices_for_job(const Arguments& arguments);

/// The file that -o names, or none without -o. Throws Failure (bad_argument).
std::optional<GrowingFile> open_output(const Arguments& arguments);

/// Says where it grows, if that is beside an earlier file.
GrowingFile announced(GrowingFile output);

/// With what tuning remembered. Prints a note for each file that it had to ignore.
Plan tuned(Plan plan);

/// Runs the plan until it ends or is interrupted. Each batch also goes to `observer`.
Recording record_job(const Plan& plan, const Session::BatchSink& observer = {});

}  // namespace cltare
