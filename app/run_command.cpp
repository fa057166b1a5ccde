#include "app/commands.h"
#include "app/terminal.h"
#include "core/io/codec.h"
#include "core/io/frames.h"
#include "core/io/output_file.h"
#include "core/model/text.h"
#include "core/report/json_report.h"
#include "core/report/text_report.h"

namespace cltare {
namespace {

/// Writes the batches as they come. After a failed write the job goes on, so its report is not lost too.
class Recording {
 public:
  explicit Recording(const std::string& path) : file_(path) {
    if (file_.working_path() != path)
      print_message("recording to " + in_quotes(file_.working_path().string()) + " until the run ends");
  }

  void write(const Trace& batch) {
    if (error_) return;
    try {
      file_.write((has_frames_ ? "" : stream_header()) + encode(batch));
      has_frames_ = true;
      if (batch.outcome) file_.finish();
    } catch (const Failure& failure) {
      error_ = failure.error();
      if (has_frames_ && file_.is_regular()) {
        error_->message +=
            " What was written before that opens from " + in_quotes(file_.working_path().string()) + ".";
      } else {
        file_.discard();
      }
    }
  }

  [[nodiscard]] const Error* error() const { return error_ ? &*error_ : nullptr; }

 private:
  OutputFile file_;
  bool has_frames_ = false;
  std::optional<Error> error_;
};

}  // namespace

int run_command(const Arguments& arguments) {
  catch_signals();
  std::error_code ignored;
  if (arguments.output && std::filesystem::equivalent(*arguments.output, arguments.job.kernel, ignored)) {
    throw Failure(ErrorCode::bad_argument,
                  "The output " + in_quotes(*arguments.output) + " is the kernel file. Name another file.");
  }
  const Plan plan = plan_job(arguments);
  std::optional<Recording> recording;
  if (arguments.output) recording.emplace(*arguments.output);
  const Trace trace = record_job(plan, [&](const Trace& batch) {
    if (recording) recording->write(batch);
  });

  const Error* write_error = recording ? recording->error() : nullptr;
  const Error* error = trace.error() != nullptr ? trace.error() : write_error;
  const Analysis analysis = analyse(trace);
  print_result(arguments.json ? run_json(trace, analysis, error) : run_text(trace, analysis));
  for (const Error* one : {trace.error(), write_error}) {
    if (one != nullptr) print_message(one->message);
  }
  return exit_status(error);
}

}  // namespace cltare
