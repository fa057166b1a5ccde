#include "app/commands.h"
#include "app/terminal.h"
#include "core/io/trace_file.h"
#include "core/report/json_report.h"
#include "core/report/study_report.h"
#include "core/report/text_report.h"

namespace cltare {

int report_command(const Arguments& arguments) {
  Recording recording = load_recording(arguments.input.value_or(""));
  if (const auto* trace = std::get_if<Trace>(&recording)) {
    const Analysis analysis = analyse(*trace);
    print_result(arguments.json ? run_json(*trace, analysis, trace->error())
                                : run_text(*trace, analysis, arguments.order));
    return 0;
  }
  const Study study = make_study(std::get<StudyRecords>(std::move(recording)));
  const StudyResult result = result_of(study);
  print_result(arguments.json ? study_json(study, result, study.error()) : study_text(study, result));
  return 0;
}

}  // namespace cltare
