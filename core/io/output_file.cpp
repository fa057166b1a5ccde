#include "core/io/output_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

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

/// Opens or makes the file, and gives its status. On a file system without locks, it stays unlocked.
Descriptor open_locked(const fs::path& path, struct stat& status) {
  while (true) {
    Descriptor file = open_to_write(path, O_CREAT);
    if (!file || ::fstat(file.number(), &status) != 0 || !S_ISREG(status.st_mode)) return file;
    if (::flock(file.number(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      throw FileInUse(ErrorCode::bad_argument,
                      in_quotes(path.string()) + " is being written by another cltare. Name another file.");
    }
    // The last holder of the lock may have replaced or removed the file meanwhile.
    const ino_t opened = status.st_ino;
    if (::stat(path.c_str(), &status) == 0 ? status.st_ino == opened : errno != ENOENT) return file;
  }
}

}  // namespace

OutputFile::OutputFile(const fs::path& path) : path_(path), working_path_(path) {
  struct stat earlier{};
  descriptor_ = open_locked(path, earlier);
  is_regular_ = S_ISREG(earlier.st_mode);
  if (descriptor_ && is_regular_ && earlier.st_size > 0) {
    path_ = fs::canonical(path);  // Replaces a link's target, not the link.
    working_path_ = free_name_beside(path_);
    lock_ = std::exchange(descriptor_, open_to_write(working_path_, O_CREAT | O_EXCL));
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
  working_path_ = path_;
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
