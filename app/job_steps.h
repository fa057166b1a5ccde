// The steps that the commands which run or report a job have in common.
#pragma once

#include "app/arguments.h"
#include "core/io/growing_file.h"
#include "core/report/brief_report.h"

namespace cltare {

/// Checks the job's flags, lists the devices and prints their problems. Throws Failure.
std::vector<DeviceInfo> devices_for_job(const Arguments& arguments);

/// Throws Failure (bad_argument) if -o names stdout.
void check_output_name(const Arguments& arguments);

/// The file that -o names, or none without -o. Throws Failure (bad_argument).
std::optional<GrowingFile> open_output(const Arguments& arguments);

/// Says where it grows, if that is beside an earlier file.
GrowingFile announced(GrowingFile output);

/// With what tuning remembered. Prints a note for each file that it had to ignore.
Plan with_tuning(Plan plan);

/// The brief or the full report, as the flags ask. `file` is the one that holds the run, or empty.
std::string text_report(const ShownRun& run, const Arguments& arguments, const std::string& file,
                        std::size_t most_lines = lines_of_a_screen);

}  // namespace cltare
