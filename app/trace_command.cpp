#include <fmt/format.h>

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

/// Without -o, the first name that no other trace is writing to, since mpirun starts many at once.
GrowingFile open_output(Arguments& arguments, const std::filesystem::path& program) {
  const bool is_named = arguments.output.has_value();
  for (int number = 1;; ++number) {
    if (!is_named)
      arguments.output =
          program.filename().string() + (number > 1 ? fmt::format("-{}", number) : "") + ".cltare";
    std::error_code ignored;
    if (std::filesystem::equivalent(*arguments.output, program, ignored)) {
      throw Failure(ErrorCode::bad_argument, "The output " + in_quotes(*arguments.output) +
                                                 " is the program itself. Name another file.");
    }
    try {
      return GrowingFile(arguments);
    } catch (const FileInUse&) {
      if (is_named) throw;
    }
  }
}

void print_report(const Recording& recording, const Arguments& arguments) {
  try {
    print_beside_program("\n" + run_text(recording, analyse(recording), arguments.order));
  } catch (const std::bad_alloc&) {
    print_message("there is not enough memory for the report");
  }
}

int trace_and_report(Arguments arguments) {
  GrowingFile file = open_output(arguments, find_program(arguments.launch.program.arguments.front(), {}, {}));
  Recording recording;
  const auto is_empty = [](const std::optional<Outcome>& outcome) {
    return outcome && outcome->error && outcome->error->code == ErrorCode::nothing_recorded;
  };
  const auto keep = [&](const Batch& batch) {
    if (!is_empty(batch.outcome)) file.write(encode(batch), batch.outcome.has_value());
    recording.append(batch);
  };
  const auto announce_end = [] {
    print_message("the recording has ended, and the program runs on. The report follows when it ends");
  };
  try {
    trace_program(arguments.launch, {.on_batch = keep, .on_recording_end = announce_end});
    if (is_empty(recording.outcome)) throw Failure(*recording.error());
  } catch (const Failure&) {
    file.discard();
    throw;
  }
  print_report(recording, arguments);
  if (file.error()) throw Failure(*file.error());
  print_message("saved to " + in_quotes(*arguments.output) + ", which `cltare report` and cltare-gui open");
  return recording.outcome->exit_status.value_or(own_failure);
}

}  // namespace

int trace_command(const Arguments& arguments) {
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
