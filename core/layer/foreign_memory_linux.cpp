#include "core/layer/foreign_memory.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

namespace cltare::layer {
namespace {

/// A sandbox can forbid process_vm_readv, which also refuses memory that a driver has mapped from its device.
[[gnu::noinline]] bool copy_through_pipe(char* to, std::span<const iovec> pieces) {
  const Uncancellable scope;
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC | O_NONBLOCK) != 0) return false;
  const bool is_whole = std::ranges::all_of(pieces, [&](const iovec& piece) {
    for (std::size_t done = 0; done < piece.iov_len;) {
      const ssize_t sent = ::write(ends[1], static_cast<char*>(piece.iov_base) + done, piece.iov_len - done);
      if (sent <= 0 || ::read(ends[0], to, sent) != sent) return false;
      done += sent;
      to += sent;
    }
    return true;
  });
  for (const int end : ends) ::close(end);
  return is_whole;
}

}  // namespace

bool copy_foreign(void* to, std::span<const iovec> pieces) {
  iovec room{to, 0};
  for (const iovec& piece : pieces) room.iov_len += piece.iov_len;
  // The process's id names its first thread, which may have ended.
  return process_vm_readv(gettid(), &room, 1, pieces.data(), pieces.size(), 0) ==
             static_cast<ssize_t>(room.iov_len) ||
         copy_through_pipe(static_cast<char*>(to), pieces);
}

bool ForeignMemory::copy(void* to, std::uintptr_t from, std::size_t bytes) {
  const std::uintptr_t page = from / page_size;
  if (from % page_size + bytes > page_size) return copy_foreign(to, from, bytes);
  if (page != copied_page_)
    copied_page_ = copy_foreign(copy_.data(), page * page_size, page_size) ? page : no_page;
  if (page != copied_page_) return false;
  std::memcpy(to, &copy_[from % page_size], bytes);
  return true;
}

bool ForeignMemory::probe(std::uintptr_t address, std::size_t bytes) {
  constexpr std::size_t most_bytes = 1 << 20;
  constexpr std::size_t most_pages = 65'536;
  if (bytes > most_bytes || address > UINTPTR_MAX - most_bytes) return false;
  if (readable_.size() > most_pages) forget_readable();
  for (std::uintptr_t page = address / page_size; page * page_size < address + bytes; ++page) {
    if (!readable_.contains(page)) {
      spare_.run([&] {
        if (char first = 0; copy_foreign(&first, page * page_size, 1)) readable_.insert(page);
      });
      if (!readable_.contains(page)) return false;
    }
    recent_[page % recent_.size()] = page + 1;
  }
  return true;
}

void ForeignMemory::forget_readable() {
  readable_.clear();
  recent_ = {};
}

}  // namespace cltare::layer
