#include "app/growing_file.h"

#include "app/terminal.h"
#include "core/io/frames.h"
#include "core/model/text.h"

namespace cltare {

GrowingFile::GrowingFile(const Arguments& arguments) {
  if (!arguments.output) return;
  const std::string& path = *arguments.output;
  if (path == "-") {
    throw Failure(ErrorCode::bad_argument,
                  "A recording can't go to stdout, which is for the results. Name a file, or write ./- for "
                  "one of that name.");
  }
  std::error_code ignored;
  if (parse_kernel(arguments.job.kernel) == Kernel::file &&
      std::filesystem::equivalent(path, arguments.job.kernel, ignored)) {
    throw Failure(ErrorCode::bad_argument,
                  "The output " + in_quotes(path) + " is the kernel file. Name another file.");
  }
  file_.emplace(path);
  if (file_->working_path() != path)
    print_message("recording to " + in_quotes(file_->working_path().string()) + " until the run ends");
}

void GrowingFile::write(const std::string& frames, bool is_last) {
  if (!file_ || error_) return;
  try {
    file_->write((has_frames_ ? "" : stream_header()) + frames);
    has_frames_ = true;
    if (is_last) file_->finish();
  } catch (const Failure& failure) {
    error_ = failure.error();
    if (has_frames_ && file_->is_regular()) {
      error_->message +=
          " What was written before that opens from " + in_quotes(file_->working_path().string()) + ".";
    } else {
      file_->discard();
    }
  }
}

}  // namespace cltare
