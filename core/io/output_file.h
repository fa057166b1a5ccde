#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

#include "core/io/descriptor.h"
#include "core/io/file_kind.h"
#include "core/model/error.h"

namespace cltare {

/// Another OutputFile, in any process, is being written to that path.
struct FileInUse : Failure {
  using Failure::Failure;
};

struct OutputRules {
  FileKind kind;
  bool is_private = false;      ///< Only its owner may read it.
  bool keeps_previous = false;  ///< An earlier NAME.cltare becomes NAME.previous.cltare.
};

/// A file being written that never harms an earlier one of the same name: until `finish`, the bytes go
/// to a file beside it. With no earlier content they go straight to the path, so a kill loses nothing.
/// The path is locked for as long as this lives.
class OutputFile {
 public:
  /// Throws Failure (bad_argument) if the path can't be written or holds a file of another kind, and
  /// FileInUse if it is locked.
  OutputFile(const std::filesystem::path& path, const OutputRules& rules);

  /// Both throw Failure (write_failed). More may be added to a finished file.
  void write(std::string_view bytes);
  void finish();

  /// For a regular file. From now on, what it holds counts as an earlier file. Throws Failure (bad_argument).
  void write_beside();
  /// Removes what was written.
  void discard();

  /// False for a device or a pipe.
  [[nodiscard]] bool is_regular() const { return is_regular_; }
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// Where an earlier file is yet to go, or empty.
  [[nodiscard]] const std::filesystem::path& previous_path() const { return previous_path_; }
  /// Where an earlier file has been kept, or empty.
  [[nodiscard]] const std::filesystem::path& kept_path() const { return kept_path_; }
  /// Where the bytes are until `finish`.
  [[nodiscard]] const std::filesystem::path& working_path() const { return working_path_; }

 private:
  [[noreturn]] void reject() const;
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  std::filesystem::path working_path_;
  std::filesystem::path previous_path_;
  std::filesystem::path kept_path_;
  unsigned permissions_;
  Descriptor lock_;  ///< The earlier file, while the bytes go beside it.
  Descriptor descriptor_;
  bool is_regular_ = true;
};

/// Writes all of it or nothing. Throws Failure.
void save_file(const std::filesystem::path& path, const OutputRules& rules, std::string_view bytes);
/// The same for bytes that come piece by piece, to the function that `produce` is given.
void save_stream(const std::filesystem::path& path, const OutputRules& rules,
                 const std::function<void(const std::function<void(std::string_view)>&)>& produce);

}  // namespace cltare
