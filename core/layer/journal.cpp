#include "core/layer/journal.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <utility>

namespace cltare::layer {
namespace {

// Nothing here has a destructor, since threads go on calling while the process exits.
using Path = std::array<char, PATH_MAX + 64>;
std::array<char, PATH_MAX> folder{};
ring::Control* shared_control = nullptr;
std::atomic<Journal*> journals = nullptr;
std::atomic<std::uint64_t> journals_made = 0;
std::atomic<bool> can_make_rings = true;

/// Closes `file`, since programs close descriptors that they don't know.
void* map_and_close(int file, std::size_t bytes) {
  if (file < 0) return nullptr;
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  close(file);
  return memory != MAP_FAILED ? memory : nullptr;
}

ring::Ring* make_ring() {
  // Past this limit, the program would get a signal.
  rlimit file_size{};
  if (getrlimit(RLIMIT_FSIZE, &file_size) == 0 && file_size.rlim_cur < sizeof(ring::Ring)) return nullptr;
  Path draft{};
  std::snprintf(draft.data(), draft.size(), "%s/XXXXXX", folder.data());
  const int file = mkostemp(draft.data(), O_CLOEXEC);
  // With its room reserved, a full disk fails here and not as a signal later.
  const bool has_room = file >= 0 && posix_fallocate(file, 0, sizeof(ring::Ring)) == 0;
  auto* made = static_cast<ring::Ring*>(map_and_close(file, sizeof(ring::Ring)));
  if (made != nullptr && has_room) {
    made->process = static_cast<std::uint32_t>(getpid());
    std::array<char, sizeof(Path) + 32> name{};
    std::snprintf(name.data(), name.size(), "%s%u%s", draft.data(), made->process, ring::ring_suffix);
    if (rename(draft.data(), name.data()) == 0) {
      ++shared_control->rings;
      return made;
    }
  }
  if (made != nullptr) munmap(made, sizeof(ring::Ring));
  if (file >= 0) unlink(draft.data());
  return nullptr;
}

}  // namespace

bool attach_to_cltare() {
  const char* name = std::getenv(ring::folder_variable);
  if (name == nullptr) return false;
  std::snprintf(folder.data(), folder.size(), "%s", name);
  Path path{};
  std::snprintf(path.data(), path.size(), "%s/%s", folder.data(), ring::control_name);
  shared_control = static_cast<ring::Control*>(
      map_and_close(open(path.data(), O_RDWR | O_CLOEXEC), sizeof(ring::Control)));
  if (shared_control == nullptr) return false;
  ++shared_control->processes;
  pthread_atfork(nullptr, nullptr, Journal::forget_all);
  return true;
}

ring::Control& control() {
  return *shared_control;
}

Journal* Journal::first() {
  return journals.load();
}

Journal* Journal::adopt() {
  static const pthread_key_t at_thread_end = [] {
    pthread_key_t key{};
    pthread_key_create(&key, [](void* /*journal*/) {
      if (Journal* own = std::exchange(current, nullptr)) own->is_taken_ = false;
    });
    return key;
  }();
  Journal* journal = first();
  while (journal != nullptr && journal->is_taken_.exchange(true)) journal = journal->next_;
  if (journal == nullptr) {
    const int programs_errno = errno;
    const Nanos begin = host_time();
    ring::Ring* made = can_make_rings ? make_ring() : nullptr;
    if (made != nullptr) journal = new (std::nothrow) Journal(*made, ++journals_made);
    errno = programs_errno;
    if (journal == nullptr) {
      can_make_rings = false;
      return nullptr;
    }
    journal->charge(begin);
    journal->next_ = first();
    while (!journals.compare_exchange_weak(journal->next_, journal)) continue;
  }
  pthread_setspecific(at_thread_end, journal);
  return current = journal;
}

void Journal::forget_all() {
  journals = nullptr;
  current = nullptr;
}

}  // namespace cltare::layer
