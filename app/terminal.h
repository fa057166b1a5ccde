// What the commands that run in a terminal share: signals, streams, exit statuses, and running a job.
#pragma once

#include <functional>
#include <string_view>

#include "app/arguments.h"
#include "core/session/session.h"

namespace cltare {

/// Makes Ctrl-C, SIGTERM and SIGHUP ask for a stop, and a failed write an error instead of a signal.
void catch_signals();
bool is_interrupted();

/// To stdout. Throws Failure (write_failed).
void print_result(std::string_view text);
/// To stderr, made printable.
void print_message(std::string_view text);
/// To stderr as it is, since stdout is a traced program's.
void print_beside_program(std::string_view text);

/// 0 for no error.
int exit_status(const Error* error);

/// Runs `command`, and turns whatever it throws into a message, JSON if asked for, and an exit status.
int guarded(bool json, const std::function<int()>& command);

/// Checks the job's flags, lists the devices and prints their problems. Throws Failure.
std::vector<DeviceInfo> devices_for_job(const Arguments& arguments);

/// With what tuning remembered. Prints a note for each file that it had to ignore.
Plan tuned(Plan plan);

/// Runs the plan until it ends or is interrupted. Each batch also goes to `observer`.
Trace record_job(const Plan& plan, const Session::BatchSink& observer = {});

}  // namespace cltare
