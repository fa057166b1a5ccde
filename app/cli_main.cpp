#include <algorithm>

#include "app/commands.h"
#include "app/terminal.h"
#include "core/engine/server.h"

int main(int argc, char** argv) {
  using namespace cltare;
  const std::span words(argv, argc);
  // Looked for here because a script expects JSON even when the rest of the line doesn't parse.
  const bool json =
      !runs_program(words) && std::ranges::find(words, std::string_view("--json")) != words.end();
  return guarded(json, [&] {
    const Arguments arguments = parse_cli_arguments(words);
    switch (arguments.command) {
      case Arguments::Command::devices: return devices_command(arguments);
      case Arguments::Command::run: return run_command(arguments);
      case Arguments::Command::trace: return trace_command(arguments);
      case Arguments::Command::capture: return capture_command(arguments);
      case Arguments::Command::inspect: return inspect_command(arguments);
      case Arguments::Command::study: return study_command(arguments);
      case Arguments::Command::tune: return tune_command(arguments);
      case Arguments::Command::compare: return compare_command(arguments);
      case Arguments::Command::export_file: return export_command(arguments);
      case Arguments::Command::report: return report_command(arguments);
      case Arguments::Command::engine:
        serve_requests();
        throw Failure(ErrorCode::bad_argument, "`cltare engine` is private. Use `cltare run`.");
      default: return 0;
    }
  });
}
