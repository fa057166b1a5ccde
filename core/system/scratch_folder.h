#pragma once

#include <filesystem>

#include "core/system/child_process.h"

namespace cltare {

/// A private temporary folder that goes away with its owner, even if that process is killed.
class ScratchFolder {
 public:
  /// Inside `parent`, or else TMPDIR. Throws Failure.
  explicit ScratchFolder(const std::filesystem::path& parent = {});
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  ChildProcess sweeper_;
};

/// Gives the path back. Throws Failure.
std::filesystem::path make_folder(const std::filesystem::path& path);

}  // namespace cltare
