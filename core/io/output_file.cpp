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

Descriptor open_to_write(const fs::path& path, int flags, mode_t permissions) {
  return Descriptor(::open(path.c_str(), O_WRONLY | O_CLOEXEC | flags, permissions));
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
Descriptor open_locked(const fs::path& path, mode_t permissions, struct stat& status) {
  while (true) {
    Descriptor file = open_to_write(path, O_CREAT, permissions);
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

/// Throws unless what is there, if anything, may be replaced.
void check_kind(const fs::path& path, const FileKind& kind) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored) || fs::file_size(path, ignored) == 0) return;
  const std::string start = Descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC)).read_some().value_or("");
  constexpr std::size_t telling_bytes = 256;
  if (!start.empty() && kind.matches(std::string_view(start).substr(0, telling_bytes))) return;
  throw Failure(
      ErrorCode::bad_argument,
      fmt::format("{} exists and {} {}, so cltare won't replace it. Name another file, or remove that one.",
                  in_quotes(path.string()), start.empty() ? "can't be read to see if it is" : "is not",
                  kind.name));
}

}  // namespace

OutputFile::OutputFile(const fs::path& path, const OutputRules& rules)
    : path_(path), working_path_(path), permissions_(rules.is_private ? 0600 : 0666) {
  check_kind(path, rules.kind);
  struct stat earlier{};
  descriptor_ = open_locked(path, permissions_, earlier);
  if (!descriptor_) reject();
  is_regular_ = S_ISREG(earlier.st_mode);
  if (!is_regular_) return;
  permissions_ = earlier.st_mode & (rules.is_private ? S_IRWXU : ACCESSPERMS);
  if (earlier.st_size == 0) {
    if (rules.is_private) ::fchmod(descriptor_.number(), permissions_);
    return;
  }
  if (is_symlink(path)) path_ = fs::canonical(path);  // Replaces a link's target, not the link.
  if (rules.keeps_previous) {
    previous_path_ = fs::path(path).replace_extension("previous" + path.extension().string());
    check_kind(previous_path_, rules.kind);
  }
  write_beside();
}

void OutputFile::write_beside() {
  const fs::path beside = free_name_beside(path_);
  Descriptor file = open_to_write(beside, O_CREAT | O_EXCL, permissions_);
  if (!file) reject();
  ::fchmod(file.number(), permissions_);
  // It takes the path over while it is still open.
  ::flock(file.number(), LOCK_EX | LOCK_NB);
  lock_ = std::exchange(descriptor_, std::move(file));
  working_path_ = beside;
}

void OutputFile::reject() const {
  const std::string reason = system_error_text();
  throw Failure(
      ErrorCode::bad_argument,
      fmt::format("Can't create {}: {}. Name a file in a folder that exists and that you may write to.",
                  in_quotes(path_.string()), reason));
}

void OutputFile::write(std::string_view bytes) {
  if (!descriptor_.write_all(bytes)) fail();
}

void OutputFile::finish() {
  // Some file systems report a full disk only now.
  if (is_regular_ && ::fsync(descriptor_.number()) != 0 && errno != EINVAL) fail();
  if (!previous_path_.empty()) {
    // With a second link, the path is never without a file.
    ::unlink(previous_path_.c_str());
    if (::link(path_.c_str(), previous_path_.c_str()) != 0 &&
        ::rename(path_.c_str(), previous_path_.c_str()) != 0)
      fail();
    kept_path_ = std::exchange(previous_path_, {});
  }
  if (working_path_ != path_ && ::rename(working_path_.c_str(), path_.c_str()) != 0) fail();
  working_path_ = path_;
}

void OutputFile::discard() {
  // The room is given back at once, though the file is still open.
  if (is_regular_ && ::unlink(working_path_.c_str()) == 0) std::ignore = ::ftruncate(descriptor_.number(), 0);
}

void OutputFile::fail() const {
  const std::string reason = system_error_text();
  throw Failure(ErrorCode::write_failed,
                fmt::format("Can't write {}: {}.{}", in_quotes(path_.string()), reason,
                            working_path_ != path_ ? " The earlier file is unchanged." : ""));
}

void save_file(const fs::path& path, const OutputRules& rules, std::string_view bytes) {
  save_stream(path, rules, [&](const auto& write) { write(bytes); });
}

void save_stream(const fs::path& path, const OutputRules& rules,
                 const std::function<void(const std::function<void(std::string_view)>&)>& produce) {
  constexpr std::size_t worth_a_write = 64 << 10;
  OutputFile file(path, rules);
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
