// What the commands that run in a terminal share: signals, streams and exit statuses.
#pragma once

#include <functional>
#include <string_view>

#include "core/model/error.h"

namespace cltare {

/// Makes Ctrl-C, SIGTERM and SIGHUP ask for a stop, and a failed write an error instead of a signal.
void catch_signals();
bool is_interrupted();
/// Throws Failure (interrupted) once a stop is asked for.
void stop_if_interrupted();

/// To stdout. Throws Failure (write_failed).
void print_result(std::string_view text);
/// To stderr, made printable.
void print_message(std::string_view text);
/// To stderr as it is, since stdout is a traced program's.
void print_beside_program(std::string_view text);

/// 0 for no error.
int exit_status(const Error* error);

/// The status of a command that passes on a program's, where cltare itself has failed.
constexpr int own_failure = 125;
/// Runs such a command, and turns whatever it throws into a message and a status like a shell's.
int beside_program(const std::function<int()>& command);

/// Runs `command`, and turns whatever it throws into a message, JSON if asked for, and an exit status.
int guarded(bool json, const std::function<int()>& command);

}  // namespace cltare
