#include "app/job_steps.h"

#include "app/terminal.h"
#include "core/model/text.h"
#include "core/report/text_report.h"
#include "core/session/listing.h"
#include "core/tuning/store.h"
#include "core/workload/description.h"

namespace cltare {

std::vector<DeviceInfo> devices_for_job(const Arguments& arguments) {
  check_options(arguments.job);
  const DeviceList list = list_devices(arguments.listing_timeout, is_interrupted);
  for (const std::string& problem : list.problems) print_message("note: " + problem);
  return list.devices;
}

void check_output_name(const Arguments& arguments) {
  if (arguments.output == "-") {
    throw Failure(ErrorCode::bad_argument,
                  "A recording can't go to stdout, which is for the results. Name a file, or write ./- for "
                  "one of that name.");
  }
}

std::optional<GrowingFile> open_output(const Arguments& arguments) {
  if (!arguments.output) return std::nullopt;
  check_output_name(arguments);
  return announced({*arguments.output, arguments.command == Arguments::Command::trace});
}

GrowingFile announced(GrowingFile output) {
  if (output.file().working_path() != output.file().path())
    print_message("recording to " + in_quotes(output.file().working_path().string()) + " until the run ends");
  return output;
}

Plan with_tuning(Plan plan) {
  for (const std::string& note : apply_tuning(plan)) print_message("note: " + note);
  return plan;
}

std::string text_report(const ShownRun& run, const Arguments& arguments, const std::string& file,
                        std::size_t most_lines) {
  if (arguments.is_full) return run_text(run, arguments.order);
  return brief_text(run,
                    file.empty() ? "add --full" : format_command_line({{"cltare", "report", file, "--full"}}),
                    most_lines);
}

}  // namespace cltare
