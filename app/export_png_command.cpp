#include "app/commands.h"
#include "app/terminal.h"
#include "core/io/trace_file.h"
#include "core/model/text.h"
#include "core/report/text_report.h"
#include "ui/export/png_file.h"

namespace cltare {

int export_png_command(const Arguments& arguments) {
  catch_signals();
  if (arguments.input && arguments.has_job_flags) {
    throw Failure(ErrorCode::bad_argument,
                  "--export-png takes a file or job flags, not both: the file has its own job.");
  }
  const std::filesystem::path folder = arguments.png_folder.value_or("");
  Trace trace = arguments.input ? load_trace(*arguments.input) : Trace{};
  const Plan plan = arguments.input ? Plan{} : plan_job(arguments);
  prepare_folder(folder);
  if (!arguments.input) trace = record_job(plan);

  const SnapshotPointer run = make_snapshot(std::move(trace));
  const std::vector<Picture> pictures = all_pictures({run, run, false});
  print_result(run_text(run->trace, run->analysis));
  save_pngs(folder, pictures);
  print_message("wrote " + format_count(std::ssize(pictures), "chart") + " to " + in_quotes(folder.string()));

  const Error* error = arguments.input ? nullptr : run->trace.error();
  if (error != nullptr) print_message(error->message);
  return exit_status(error);
}

}  // namespace cltare
