#include "app/commands.h"
#include "app/job_steps.h"
#include "app/terminal.h"
#include "core/model/text.h"
#include "core/report/tuning_report.h"

namespace cltare {

int tune_command(const Arguments& arguments) {
  catch_signals();
  const std::vector<Plan> jobs = plan_tuning(arguments.job, devices_for_job(arguments));
  const Nanos time = arguments.time_allowed.value_or(default_tuning_time);
  for (const Plan& job : jobs) with_tuning(job);  // For its notes.
  if (arguments.job.split || arguments.job.cold)
    print_message("note: tuning has no use for --split or --cold");
  print_message("tuning for " + format_duration(time) + ", or until each device has run the job once");
  int printed = 0;
  const auto print_progress = [&](double share, const DeviceTuning& so_far) {
    const auto tenths = static_cast<int>(10 * share);
    if (std::exchange(printed, tenths) < tenths)
      print_message(format_percent(share) + ": " + describe_progress(so_far));
  };
  const std::vector<DeviceTuning> tunings = tune(jobs, time, {print_progress, is_interrupted});
  print_result(arguments.json ? tuning_json(tunings) : tuning_text(tunings));
  const Error* error = first_error(tunings);
  if (error != nullptr) print_message(error->message);
  return exit_status(error);
}

}  // namespace cltare
