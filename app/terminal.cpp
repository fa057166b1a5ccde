#include "app/terminal.h"

#include <fcntl.h>

#include <atomic>
#include <csignal>
#include <cstdio>

#include "core/io/descriptor.h"
#include "core/model/text.h"
#include "core/report/json_report.h"

namespace cltare {
namespace {

std::atomic<bool> interrupted = false;

bool write_to(std::FILE* stream, std::string_view text) {
  return std::fwrite(text.data(), 1, text.size(), stream) == text.size() && std::fflush(stream) == 0;
}

/// Or a file would get the number of a closed stream, and with it the messages. Writes to these still fail,
/// and a child finds them closed.
void reserve_standard_streams() {
  for (int stream = 0; stream <= 2; ++stream) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY | O_CLOEXEC);
  }
}

int report_failure(const Error& error, bool json) {
  print_message(error.message);
  if (json) write_to(stdout, error_json(error));
  return exit_status(&error);
}

}  // namespace

void catch_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    const auto earlier = std::signal(signal, [](int) { interrupted = true; });
    if (signal == SIGHUP && earlier == SIG_IGN) std::signal(signal, SIG_IGN);  // Under nohup.
  }
  // Handled, not ignored, because the engine would inherit "ignored".
  for (const int signal : {SIGPIPE, SIGXFSZ}) std::signal(signal, [](int) {});
}

bool is_interrupted() {
  return interrupted;
}

void stop_if_interrupted() {
  if (interrupted) throw Failure(ErrorCode::interrupted, "Stopped before the end.");
}

void print_result(std::string_view text) {
  if (!write_to(stdout, text)) {
    throw Failure(ErrorCode::write_failed, "Can't write to standard output: " + system_error_text() + ".");
  }
}

void print_message(std::string_view text) {
  write_to(stderr, "cltare: " + printable_lines(text) + "\n");
}

void print_beside_program(std::string_view text) {
  write_to(stderr, text);
}

int exit_status(const Error* error) {
  if (error == nullptr) return 0;
  switch (error->code) {
    case ErrorCode::bad_argument:
    case ErrorCode::unreadable_file: return 2;
    case ErrorCode::not_comparable: return 4;
    case ErrorCode::interrupted: return 130;
    default: return 1;
  }
}

int beside_program(const std::function<int()>& command) {
  try {
    return command();
  } catch (const std::exception& thrown) {
    const Error error = error_of(thrown);
    print_message(error.message);
    if (error.code == ErrorCode::program_not_found) return 127;
    return error.code == ErrorCode::program_not_runnable ? 126 : own_failure;
  }
}

int guarded(bool json, const std::function<int()>& command) {
  reserve_standard_streams();
  try {
    return command();
  } catch (const std::exception& error) {
    return report_failure(error_of(error), json);
  }
}

}  // namespace cltare
