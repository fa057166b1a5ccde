#include "app/commands.h"
#include "app/terminal.h"
#include "core/io/trace_file.h"
#include "core/report/json_report.h"
#include "core/report/text_report.h"

namespace cltare {

int report_command(const Arguments& arguments) {
  const Trace trace = load_trace(arguments.input.value_or(""));
  const Analysis analysis = analyse(trace);
  print_result(arguments.json ? run_json(trace, analysis, trace.error()) : run_text(trace, analysis));
  return 0;
}

}  // namespace cltare
