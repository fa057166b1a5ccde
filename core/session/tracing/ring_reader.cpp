#include "core/session/tracing/ring_reader.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "core/io/descriptor.h"
#include "core/io/output_file.h"
#include "core/model/error.h"
#include "core/model/text.h"

namespace cltare {
namespace {

/// Null unless the file is whole.
template <class Content>
Mapped<Content> map_file(const std::filesystem::path& path) {
  const Descriptor file(::open(path.c_str(), O_RDWR | O_CLOEXEC));
  struct stat status{};
  const bool is_whole = file && fstat(file.number(), &status) == 0 && status.st_size == sizeof(Content);
  void* memory = is_whole
                     ? mmap(nullptr, sizeof(Content), PROT_READ | PROT_WRITE, MAP_SHARED, file.number(), 0)
                     : MAP_FAILED;
  return {memory != MAP_FAILED ? static_cast<Content*>(memory) : nullptr,
          [](Content* content) { munmap(content, sizeof(Content)); }};
}

Mapped<ring::Control> make_control(const std::filesystem::path& path) {
  save_file(path, std::string(sizeof(ring::Control), '\0'));
  auto control = map_file<ring::Control>(path);
  if (!control)
    throw Failure(ErrorCode::write_failed,
                  "Can't map " + in_quotes(path.string()) + ": " + system_error_text() + ".");
  return control;
}

}  // namespace

std::string BodyReader::take_text() {
  const std::size_t claimed = take();
  const std::size_t size = std::min(claimed, words_.size_bytes());
  std::string text(reinterpret_cast<const char*>(words_.data()), size);
  words_ = words_.subspan((size + 7) / 8);
  return text;
}

RingFolder::RingFolder(std::filesystem::path path, bool is_calls_only)
    : path_(std::move(path)), control_(make_control(path_ / ring::control_name)) {
  control_->is_calls_only = is_calls_only;
}

std::vector<RingReader> RingFolder::take_new_rings() {
  std::vector<RingReader> rings;
  const std::uint32_t made = control_->rings;
  if (std::exchange(rings_seen_, made) == made) return rings;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(path_, ignored)) {
    if (entry.path().extension() != ring::ring_suffix) continue;
    if (auto shared = map_file<ring::Ring>(entry.path())) {
      rings.emplace_back(std::move(shared));
    } else {
      ++control_->lost;
    }
    std::filesystem::remove(entry.path(), ignored);
  }
  return rings;
}

}  // namespace cltare
