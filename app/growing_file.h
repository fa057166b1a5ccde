#pragma once

#include <optional>

#include "app/arguments.h"
#include "core/io/output_file.h"
#include "core/model/error.h"

namespace cltare {

/// The file that -o names, written as the records come. After a failed write the job goes on, so that its
/// report is not lost too. Without -o it does nothing.
class GrowingFile {
 public:
  /// Throws Failure (bad_argument), or FileInUse.
  explicit GrowingFile(const Arguments& arguments);

  void write(const std::string& frames, bool is_last);
  /// Removes what was written, and leaves an earlier file as it was.
  void discard() {
    if (file_) file_->discard();
  }

  [[nodiscard]] const std::optional<Error>& error() const { return error_; }

 private:
  std::optional<OutputFile> file_;
  bool has_frames_ = false;
  std::optional<Error> error_;
};

}  // namespace cltare
