#include "core/io/descriptor.h"

#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <sstream>
#include <system_error>

namespace cltare {

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

bool Descriptor::write_all(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = ::write(number_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(written);
  }
  return true;
}

std::optional<std::string> Descriptor::read_some() const {
  std::string bytes(std::size_t{64} << 10, '\0');
  while (true) {
    const ssize_t count = ::read(number_, bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.resize(count);
      return bytes;
    }
    if (errno != EINTR) return std::nullopt;
  }
}

std::string content_of(const std::filesystem::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return std::move(bytes).str();
}

std::string system_error_text() {
  return std::generic_category().message(errno);
}

}  // namespace cltare
