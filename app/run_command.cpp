#include "app/commands.h"
#include "app/job_steps.h"
#include "app/terminal.h"
#include "core/report/json_report.h"
#include "core/session/session.h"

namespace cltare {

int run_command(const Arguments& arguments) {
  catch_signals();
  const Plan plan = with_tuning(make_plan(arguments.job, devices_for_job(arguments)));
  std::optional<GrowingFile> file = open_output(arguments);
  const Recording recording = Session().record(plan, is_interrupted, [&](const Batch& batch) {
    if (file) file->add(batch);
  });

  const Error* write_error = file && file->error() ? &*file->error() : nullptr;
  const Error* error = recording.error() != nullptr ? recording.error() : write_error;
  const Analysis analysis = analyse(recording);
  const ShownRun run({recording, analysis});
  const bool is_saved = file && !file->error() && file->file().is_regular();
  print_result(arguments.json ? run_json(run, error)
                              : text_report(run, arguments, is_saved ? *arguments.output : ""));
  for (const Error* one : {recording.error(), write_error}) {
    if (one != nullptr) print_message(one->message);
  }
  return exit_status(error);
}

}  // namespace cltare
