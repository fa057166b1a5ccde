#include <unistd.h>

#include <atomic>
#include <csignal>

#include "app/commands.h"
#include "app/growing_file.h"
#include "app/terminal.h"
#include "core/io/codec.h"
#include "core/model/text.h"
#include "core/report/text_report.h"
#include "core/session/tracing/user_process.h"

namespace cltare {
namespace {

constexpr int own_failure = 125;

std::atomic<int> signal_to_pass_on = 0;

/// cltare outlives the program, to finish its file. Handlers don't pass to a child, so its own signals are as
/// they would have been.
void pass_signals_on() {
  struct sigaction action{};
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  action.sa_sigaction = [](int signal, siginfo_t* info, void* /*context*/) {
    // What the terminal sends has reached the program already, but for a hang-up sent to a session's leader.
    const bool has_arrived = info->si_code == SI_KERNEL && (signal != SIGHUP || getsid(0) != getpid());
    const bool is_for_program = signal != SIGPIPE && signal != SIGXFSZ && !has_arrived;
    if (is_for_program) signal_to_pass_on = signal;
  };
  for (const int signal : {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2, SIGPIPE, SIGXFSZ}) {
    struct sigaction earlier{};
    sigaction(signal, nullptr, &earlier);
    if (earlier.sa_handler != SIG_IGN) sigaction(signal, &action, nullptr);
  }
}

int trace_and_report(Arguments arguments) {
  const std::vector<std::string>& words = arguments.launch.program.arguments;
  const std::filesystem::path program = find_program(words.front(), {}, {});
  if (!arguments.output) arguments.output = program.filename().string() + ".cltare";
  std::error_code ignored;
  if (std::filesystem::equivalent(*arguments.output, program, ignored)) {
    throw Failure(ErrorCode::bad_argument, "The output " + in_quotes(*arguments.output) +
                                               " is the program itself. Name another file.");
  }
  GrowingFile file(arguments);
  Recording recording;
  const auto keep = [&](const Batch& batch) {
    recording.append(batch);
    const bool is_empty =
        recording.error() != nullptr && recording.error()->code == ErrorCode::nothing_recorded;
    if (is_empty) throw Failure(*recording.error());
    file.write(encode(batch), batch.outcome.has_value());
  };
  try {
    trace_program(arguments.launch, {keep, [] { return signal_to_pass_on.exchange(0); }});
  } catch (const Failure&) {
    file.discard();
    throw;
  }
  print_beside_program("\n" + run_text(recording, analyse(recording), arguments.order));
  if (file.error()) throw Failure(*file.error());
  print_message("saved to " + in_quotes(*arguments.output) + ", which `cltare report` and cltare-gui open");
  return recording.outcome->exit_status.value_or(own_failure);
}

}  // namespace

int trace_command(const Arguments& arguments) {
  pass_signals_on();
  try {
    return trace_and_report(arguments);
  } catch (const Failure& failure) {
    print_message(failure.what());
    if (failure.error().code == ErrorCode::program_not_found) return 127;
    return failure.error().code == ErrorCode::program_not_runnable ? 126 : own_failure;
  } catch (const std::exception& error) {
    print_message(error.what());
    return own_failure;
  }
}

}  // namespace cltare
