#include "core/io/output_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "core/model/error.h"
#include "core/model/text.h"

namespace cltare {
namespace {

namespace fs = std::filesystem;

Descriptor open_to_write(const fs::path& path, int flags) {
  return Descriptor(::open(path.c_str(), O_WRONLY | O_CLOEXEC | flags, 0666));
}

/// "run.partial.cltare" for "run.cltare", numbered past the leftovers of earlier failures.
fs::path free_name_beside(const fs::path& path) {
  for (int attempt = 1;; ++attempt) {
    fs::path candidate = path;
    candidate.replace_extension(
        fmt::format("partial{}{}", attempt == 1 ? "" : std::to_string(attempt), path.extension().string()));
    std::error_code ignored;
    if (!fs::exists(fs::symlink_status(candidate, ignored))) return candidate;
  }
}

}  // namespace

OutputFile::OutputFile(const fs::path& path) : path_(path), working_path_(path) {
  struct stat earlier{};
  if (::stat(path.c_str(), &earlier) != 0 || (S_ISREG(earlier.st_mode) && earlier.st_size == 0)) {
    descriptor_ = open_to_write(path, O_CREAT);
  } else if (!S_ISREG(earlier.st_mode)) {
    is_regular_ = false;
    descriptor_ = open_to_write(path, 0);
  } else if (::access(path.c_str(), W_OK) == 0) {
    path_ = fs::canonical(path);  // Replaces a link's target, not the link.
    working_path_ = free_name_beside(path_);
    descriptor_ = open_to_write(working_path_, O_CREAT | O_EXCL);
    if (descriptor_) ::fchmod(descriptor_.number(), earlier.st_mode & ACCESSPERMS);
  }
  if (!descriptor_) {
    const std::string reason = system_error_text();
    throw Failure(
        ErrorCode::bad_argument,
        fmt::format("Can't create {}: {}. Name a file in a folder that exists and that you may write to.",
                    in_quotes(path.string()), reason));
  }
}

void OutputFile::write(std::string_view bytes) {
  if (!descriptor_.write_all(bytes)) fail();
}

void OutputFile::finish() {
  // Some file systems report a full disk only now.
  if (is_regular_ && ::fsync(descriptor_.number()) != 0 && errno != EINVAL) fail();
  if (working_path_ != path_ && ::rename(working_path_.c_str(), path_.c_str()) != 0) fail();
}

void OutputFile::discard() {
  if (is_regular_) ::unlink(working_path_.c_str());
}

void OutputFile::fail() const {
  const std::string reason = system_error_text();
  throw Failure(ErrorCode::write_failed,
                fmt::format("Can't write {}: {}.{}", in_quotes(path_.string()), reason,
                            working_path_ != path_ ? " The earlier file is unchanged." : ""));
}

void save_file(const fs::path& path, std::string_view bytes) {
  save_stream(path, [&](const auto& write) { write(bytes); });
}

void save_stream(const fs::path& path,
                 const std::function<void(const std::function<void(std::string_view)>&)>& produce) {
  constexpr std::size_t worth_a_write = 64 << 10;
  OutputFile file(path);
  try {
    std::string buffer;
    produce([&](std::string_view bytes) {
      buffer += bytes;
      if (buffer.size() >= worth_a_write) file.write(std::exchange(buffer, {}));
    });
    file.write(buffer);
    file.finish();
  } catch (...) {
    file.discard();
    throw;
  }
}

}  // namespace cltare
