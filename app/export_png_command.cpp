#include "app/commands.h"
#include "app/job_steps.h"
#include "app/terminal.h"
#include "core/io/recording_file.h"
#include "core/model/text.h"
#include "core/report/inspection_report.h"
#include "core/report/study_report.h"
#include "core/report/text_report.h"
#include "core/session/session.h"
#include "ui/export/kernel_pictures.h"
#include "ui/export/pictures.h"
#include "ui/export/png_file.h"
#include "ui/export/study_pictures.h"

namespace cltare {
namespace {

struct Target {
  std::filesystem::path folder;
  int width = 0;
};

void write_pictures(const Target& target, const std::vector<Picture>& pictures) {
  const auto& [folder, width] = target;
  for (const Picture& picture : pictures)
    save_png(folder / picture.file_name.toStdString(), picture.image(width));
  print_message("wrote " + format_count(std::ssize(pictures), "chart") + " to " + in_quotes(folder.string()));
}

void export_charts(const Target& target, Recording recording) {
  const Shown shown = shown_from(std::move(recording));
  print_result(run_text(shown.analysed()));
  write_pictures(target, all_pictures(shown));
}

void export_charts(const Target& target, StudyRecords records) {
  const StudySnapshot study{make_study(std::move(records))};
  print_result(study_text(study.study, study.result));
  write_pictures(target, all_pictures(study));
}

void export_charts(const Target& target, const Inspection& inspection) {
  print_result(inspection_text(inspection));
  write_pictures(target, all_pictures(inspection));
}

}  // namespace

int export_png_command(const Arguments& arguments) {
  catch_signals();
  if (arguments.input && arguments.has_job_flags) {
    throw Failure(ErrorCode::bad_argument,
                  "--export-png takes a file or job flags, not both: the file has its own job.");
  }
  const std::filesystem::path folder = arguments.png_folder.value_or("");
  const Target target{folder, arguments.png_width};
  if (arguments.input) {
    FileContent content = load_file(*arguments.input, [](double /*share*/) { stop_if_interrupted(); });
    prepare_folder(folder);
    std::visit([&](auto& held) { export_charts(target, std::move(held)); }, content);
    return 0;
  }
  const Plan plan = with_tuning(make_plan(arguments.job, devices_for_job(arguments)));
  prepare_folder(folder);
  const Recording recording = Session().record(plan, is_interrupted);
  export_charts(target, recording);
  if (recording.error() != nullptr) print_message(recording.error()->message);
  return exit_status(recording.error());
}

}  // namespace cltare
