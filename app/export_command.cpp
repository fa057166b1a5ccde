#include "app/commands.h"
#include "app/terminal.h"
#include "core/io/output_file.h"
#include "core/io/trace_file.h"
#include "core/model/text.h"
#include "core/report/study_report.h"

namespace cltare {

int export_command(const Arguments& arguments) {
  catch_signals();
  if (lower_case(trimmed(arguments.format)) != "csv") {
    throw Failure(ErrorCode::bad_argument,
                  "The format " + in_quotes(arguments.format) + " is not allowed: use csv.");
  }
  const std::string input = arguments.input.value_or("");
  const std::string output = arguments.output.value_or("");
  std::error_code ignored;
  if (std::filesystem::equivalent(input, output, ignored)) {
    throw Failure(ErrorCode::bad_argument,
                  "The output " + in_quotes(output) + " is the recording itself. Name another file.");
  }
  Recording recording = load_recording(input);
  auto* records = std::get_if<StudyRecords>(&recording);
  if (records == nullptr) {
    throw Failure(ErrorCode::bad_argument,
                  "The file " + in_quotes(input) +
                      " holds a run, and only a study exports as CSV. Use `cltare report --json`.");
  }
  save_file(output, study_csv(result_of(make_study(std::move(*records)))));
  return 0;
}

}  // namespace cltare
