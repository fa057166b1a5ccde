#pragma once

#include "core/io/output_file.h"
#include "core/model/recording.h"

namespace cltare {

/// A .cltare file that is written as the records come. A failed write only sets `error`, so that the run goes
/// on and its report is not lost too.
class GrowingFile {
 public:
  /// Throws Failure (bad_argument), or FileInUse. A program's recording is private, since it holds source
  /// lines.
  GrowingFile(const std::filesystem::path& path, bool is_programs)
      : file_(path, {file_kinds::recording, is_programs}) {}
  /// For a trace that the user has not named: PROGRAM.cltare, which keeps the one before it. Since mpirun
  /// starts many at once, it is numbered past those that are being written.
  static GrowingFile named_after(const std::filesystem::path& program, const std::filesystem::path& folder);

  /// The file takes an earlier one's place once it `is_whole`.
  void write(const std::string& frames, bool is_whole);
  /// The same. A trace that has recorded nothing never becomes whole.
  void add(const Batch& batch);
  /// What is written next replaces all so far, once it is whole.
  void start_again();
  /// Removes what was written, and leaves an earlier file as it was.
  void discard() { file_.discard(); }

  /// Whether a batch with a call has been added, so that there is something to lose.
  [[nodiscard]] bool has_calls() const { return has_calls_; }
  [[nodiscard]] const OutputFile& file() const { return file_; }
  [[nodiscard]] const std::optional<Error>& error() const { return error_; }

 private:
  explicit GrowingFile(OutputFile file) : file_(std::move(file)) {}

  OutputFile file_;
  bool has_frames_ = false;
  bool has_calls_ = false;
  std::optional<Error> error_;
};

}  // namespace cltare
