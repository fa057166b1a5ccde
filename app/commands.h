// One function for each command. Each returns the exit status, or throws Failure.
#pragma once

#include "app/arguments.h"

namespace cltare {

int devices_command(const Arguments& arguments);
int run_command(const Arguments& arguments);
int trace_command(const Arguments& arguments);
int capture_command(const Arguments& arguments);
int inspect_command(const Arguments& arguments);
int study_command(const Arguments& arguments);
int tune_command(const Arguments& arguments);
int report_command(const Arguments& arguments);
int compare_command(const Arguments& arguments);
int export_command(const Arguments& arguments);

/// `cltare-gui --export-png`. It needs a QApplication.
int export_png_command(const Arguments& arguments);

}  // namespace cltare
