#include "core/layer/mapped_files.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstring>

namespace cltare::layer {

std::optional<std::string_view> path_mapped_at(std::uintptr_t address, std::span<char> room) {
  const int maps = ::open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
  std::optional<std::string_view> found;
  // "7f00-7f80 r-xp 00000000 08:01 1234    /usr/lib/libc.so.6"
  for (std::size_t held = 0; !found;) {
    const ssize_t count = ::read(maps, room.data() + held, room.size() - held);
    held += std::max<ssize_t>(count, 0);
    const std::size_t length = std::string_view(room.data(), held).find('\n');
    if (length == std::string_view::npos && count <= 0) break;
    if (length == std::string_view::npos) continue;
    const std::string_view text(room.data(), length);
    std::uintptr_t begin = 0;
    std::uintptr_t end = 0;
    const char* dash = std::from_chars(text.begin(), text.end(), begin, 16).ptr;
    std::from_chars(std::min(dash + 1, text.end()), text.end(), end, 16);
    if (begin <= address && address < end) {
      found = text.substr(std::min(text.find('/'), length));
    } else {
      held -= length + 1;
      std::memmove(room.data(), room.data() + length + 1, held);
    }
  }
  ::close(maps);
  return found;
}

}  // namespace cltare::layer
