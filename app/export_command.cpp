#include "app/commands.h"
#include "app/terminal.h"
#include "core/io/output_file.h"
#include "core/io/recording_file.h"
#include "core/job/option_values.h"
#include "core/model/text.h"
#include "core/report/event_export.h"
#include "core/report/flame_graph.h"
#include "core/report/study_report.h"

namespace cltare {
namespace {

[[noreturn]] void reject(const std::string& message) {
  throw Failure(ErrorCode::bad_argument, message);
}

}  // namespace

int export_command(const Arguments& arguments) {
  catch_signals();
  const std::string format = lower_case(trimmed(arguments.format));
  if (format != "csv" && format != "perfetto" && format != "folded")
    reject_option("format", arguments.format, "use csv, perfetto or folded");
  if (arguments.separator != "," && arguments.separator != ";")
    reject_option("separator", arguments.separator, "use ',' or ';'");
  const std::string input = arguments.input.value_or("");
  const std::string output = arguments.output.value_or("");
  FileContent content = load_file(input, [](double /*share*/) { stop_if_interrupted(); });
  if (std::holds_alternative<Inspection>(content)) {
    reject("The file " + in_quotes(input) + " holds " + std::string(describe_content(content)) +
           ", which has no timeline. Use `cltare report --json`, or export a run with --capture.");
  }
  auto* study = std::get_if<StudyRecords>(&content);
  if (study != nullptr && format != "csv")
    reject("The file " + in_quotes(input) + " holds a study, which has no one timeline. Use --format csv.");
  if (format == "folded" && std::get<Recording>(content).stacks_asked() != Program::Stacks::on)
    reject("The file " + in_quotes(input) +
           " has no call stacks to fold. Only `cltare trace` records those.");

  const auto produce = [&](const TextSink& write) {
    const TextSink sink = [&](std::string_view text) {
      stop_if_interrupted();
      write(text);
    };
    if (study != nullptr) {
      write_study_csv(result_of(make_study(std::move(*study))), arguments.separator[0], sink);
    } else if (const Recording& recording = std::get<Recording>(content); format == "csv") {
      write_events_csv({recording, analyse(recording)}, arguments.separator[0], sink);
    } else if (format == "folded") {
      write_folded_stacks({recording, analyse(recording)}, sink);
    } else {
      write_perfetto({recording, analyse(recording)}, sink);
    }
  };
  if (output == "-") {
    produce(print_result);
  } else {
    const FileKind& other = format == "folded" ? file_kinds::folded : file_kinds::perfetto;
    save_stream(output, {format == "csv" ? file_kinds::csv : other}, produce);
  }
  return 0;
}

}  // namespace cltare
