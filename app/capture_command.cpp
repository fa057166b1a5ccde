#include <fmt/format.h>

#include "app/commands.h"
#include "app/job_steps.h"
#include "app/terminal.h"
#include "core/inspection/capture_launch.h"
#include "core/model/text.h"
#include "core/report/inspection_words.h"
#include "core/tracing/user_process.h"
#include "core/workload/description.h"

namespace cltare {

int capture_command(const Arguments& arguments) {
  return beside_program([&] {
    find_program(arguments.launch.program.arguments.front(), {}, {});
    check_output_name(arguments);
    const std::string path = arguments.output.value_or(capture_file_name(arguments.kernel));
    OutputFile file(path, {file_kinds::capture, true});
    const auto announce = [] {
      print_message(
          "that launch is over. The program runs on, and the capture is whole when it ends or you stop it");
    };
    const auto [launch, status] = capture_launch(
        {arguments.launch, arguments.kernel, arguments.launch_number}, file, {.on_recording_end = announce});
    print_message("captured " + printable(launch.kernel) + ": " + describe_launch(launch));
    for (const std::string& note : notes_on({launch})) print_message("note: " + note);
    print_message(fmt::format("saved to {}. It holds your kernel's source and your data{}. Next: {}",
                              in_quotes(path), file.is_regular() ? ", so only you can read it" : "",
                              format_command_line({{"cltare", "inspect", path}})));
    return status.value_or(own_failure);
  });
}

}  // namespace cltare
