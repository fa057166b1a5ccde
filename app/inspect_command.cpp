#include "app/commands.h"
#include "app/job_steps.h"
#include "app/terminal.h"
#include "core/inspection/inspector.h"
#include "core/io/output_file.h"
#include "core/io/recording_file.h"
#include "core/model/text.h"
#include "core/report/inspection_report.h"
#include "core/report/inspection_words.h"

namespace cltare {

int inspect_command(const Arguments& arguments) {
  catch_signals();
  check_output_name(arguments);
  const InspectionRequest request{arguments.job.capture, arguments.device, arguments.kernel,
                                  arguments.time_allowed.value_or(default_inspection_time)};
  const std::vector<DeviceInfo> listing = devices_for_job(arguments);
  std::optional<OutputFile> file;
  if (arguments.output) file.emplace(*arguments.output, OutputRules{file_kinds::recording, true});
  std::size_t printed = 0;
  const auto print_progress = [&](double share, const Inspection& so_far) {
    if (std::exchange(printed, so_far.experiments.size()) >= so_far.experiments.size()) return;
    const Experiment& last = so_far.experiments.back();
    print_message(format_percent(share) + ": " + name_of(last) + ", " +
                  (last.rejection ? "failed" : format_duration(last.time)));
  };
  Inspection inspection;
  try {
    Session session(Session::Logging::quiet);
    inspection = inspect(request, listing, session, {print_progress, is_interrupted});
  } catch (const std::exception&) {
    if (file) file->discard();
    throw;
  }
  const Error stop = stopped_run();
  const Error* error = inspection.was_stopped ? &stop : error_of(inspection);
  // Either can fail, and the other must still get the results.
  std::optional<Error> unsaved;
  try {
    if (file) save_inspection(*file, inspection);
  } catch (const Failure& failure) {
    error = &unsaved.emplace(failure.error());
  }
  print_result(arguments.json ? inspection_json(inspection, error) : inspection_text(inspection));
  if (error != nullptr) print_message(error->message);
  return exit_status(error);
}

}  // namespace cltare
