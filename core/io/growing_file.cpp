#include "core/io/growing_file.h"

#include "core/io/codec.h"
#include "core/io/frames.h"
#include "core/model/text.h"

namespace cltare {

GrowingFile GrowingFile::named_after(const std::filesystem::path& program,
                                     const std::filesystem::path& folder) {
  for (int number = 1;; ++number) {
    const std::string name = program.filename().string() + (number > 1 ? "-" + std::to_string(number) : "");
    try {
      return GrowingFile(OutputFile(folder / (name + ".cltare"), {file_kinds::recording, true, true}));
    } catch (const FileInUse&) {
      continue;
    }
  }
}

void GrowingFile::write(const std::string& frames, bool is_whole) {
  if (error_) return;
  try {
    file_.write((has_frames_ ? "" : stream_header()) + frames);
    has_frames_ = true;
    if (is_whole) file_.finish();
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

void GrowingFile::add(const Batch& batch) {
  has_calls_ = has_calls_ || !batch.calls.empty();
  if (!batch.outcome || !batch.outcome->is_empty()) write(encode(batch), batch.outcome.has_value());
}

void GrowingFile::start_again() {
  // In a pipe, a later run simply replaces an earlier one.
  if (error_ || !file_.is_regular()) return;
  try {
    file_.write_beside();
    has_frames_ = false;
  } catch (const Failure& failure) {
    error_ = failure.error();
  }
}

}  // namespace cltare
