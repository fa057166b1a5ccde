#include "app/commands.h"
#include "app/terminal.h"
#include "core/io/recording_file.h"
#include "core/report/json_report.h"
#include "core/report/study_report.h"
#include "core/report/text_report.h"

namespace cltare {

int report_command(const Arguments& arguments) {
  FileContent content = load_file(arguments.input.value_or(""));
  if (const auto* recording = std::get_if<Recording>(&content)) {
    const Analysis analysis = analyse(*recording);
    print_result(arguments.json ? run_json(*recording, analysis, recording->error())
                                : run_text(*recording, analysis, arguments.order));
    return 0;
  }
  const Study study = make_study(std::get<StudyRecords>(std::move(content)));
  const StudyResult result = result_of(study);
  print_result(arguments.json ? study_json(study, result, study.error()) : study_text(study, result));
  return 0;
}

}  // namespace cltare
