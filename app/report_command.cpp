#include "app/commands.h"
#include "app/job_steps.h"
#include "app/terminal.h"
#include "core/io/recording_file.h"
#include "core/report/inspection_report.h"
#include "core/report/inspection_words.h"
#include "core/report/json_report.h"
#include "core/report/study_report.h"

namespace cltare {

int report_command(const Arguments& arguments) {
  FileContent content = load_file(arguments.input.value_or(""));
  if (const auto* recording = std::get_if<Recording>(&content)) {
    const Analysis analysis = analyse(*recording);
    const AnalysedRun run{*recording, analysis};
    const Recording* cold = recording->cold_run();
    const auto of_cold = cold != nullptr ? std::optional(analyse(*cold)) : std::nullopt;
    const ShownRun shown(run, of_cold ? AnalysedRun{*cold, *of_cold} : run, SplitCurve(run));
    print_result(arguments.json ? run_json(shown, recording->error())
                                : text_report(shown, arguments, arguments.input.value_or("")));
    return 0;
  }
  if (const auto* inspection = std::get_if<Inspection>(&content)) {
    print_result(arguments.json ? inspection_json(*inspection, error_of(*inspection))
                                : inspection_text(*inspection));
    return 0;
  }
  const Study study = make_study(std::get<StudyRecords>(std::move(content)));
  const StudyResult result = result_of(study);
  print_result(arguments.json ? study_json(study, result, study.error()) : study_text(study, result));
  return 0;
}

}  // namespace cltare
