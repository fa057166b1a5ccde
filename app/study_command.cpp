#include "app/commands.h"
#include "app/job_steps.h"
#include "app/terminal.h"
#include "core/io/codec.h"
#include "core/model/text.h"
#include "core/report/study_report.h"
#include "core/study/run_study.h"

namespace cltare {

int study_command(const Arguments& arguments) {
  catch_signals();
  const StudyKind kind = parse_study(arguments.study);
  const std::vector<DeviceInfo> listing = devices_for_job(arguments);
  const StudyInfo info = plan_study(kind, arguments.job,
                                    arguments.time_allowed.value_or(default_time_per_device(kind)), listing);
  if (const auto flags = ignored_flags(kind, arguments.job); !flags.empty()) {
    print_message("note: this study has no use for " + list_of_choices(flags));
  }
  for (const DeviceInfo& device : info.devices) {
    if (runs_jobs(kind))
      with_tuning(alone(info.job, device));  // For its notes. Each point is tuned by its own size.
  }
  std::optional<GrowingFile> file = open_output(arguments);
  if (file) file->write(encode(FileNote{info}), false);

  print_message("measuring each point once, and then again until " + format_duration(info.time_allowed) +
                " have passed");
  constexpr int messages = 5;
  int printed = 0;
  const auto print_progress = [&](const StudyProgress& progress) {
    if (progress.share * messages < printed + 1 || printed + 1 >= messages) return;
    printed = static_cast<int>(progress.share * messages);
    print_message(progress.round == 1
                      ? "still measuring each point once"
                      : format_percent(progress.share) + ", in round " + std::to_string(progress.round));
  };
  const auto write_trial = [&](const Study& study) {
    if (file) file->write(encode(study.trials.back()->recording), false);
  };
  const Study study = run_study(info, listing, {write_trial, print_progress, is_interrupted});
  if (file) file->write(encode(FileNote{.outcome = study.outcome}), true);

  const std::optional<Error> write_error = file ? file->error() : std::nullopt;
  const std::optional<Error> error = study.error() ? study.error() : write_error;
  const StudyResult result = result_of(study);
  print_result(arguments.json ? study_json(study, result, error) : study_text(study, result));
  for (const auto& one : {study.error(), write_error}) {
    if (one) print_message(one->message);
  }
  return exit_status(error ? &*error : nullptr);
}

}  // namespace cltare
