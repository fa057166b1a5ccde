#include "core/layer/journal.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "core/layer/python_stacks.h"

namespace cltare::layer {
namespace {

// Nothing here has a destructor, since threads go on calling while the process exits.
std::array<char, PATH_MAX> pool_path{};
pool::Pool* shared_pool = nullptr;
std::uint32_t own_number = 0;
std::atomic<Journal*> journals = nullptr;
std::atomic<bool> can_make_journals = true;
std::atomic<bool> has_called = false;

/// Maps the pool, and takes a number and its lock. In the child of a fork the mapping replaces the parent's,
/// which would keep the parent's lock. If that fails, the child goes by its parent's number.
void join_pool() {
  const int programs_errno = errno;
  if (const int file = open(pool_path.data(), O_RDWR | O_CLOEXEC); file >= 0) {
    void* memory = mmap(shared_pool, sizeof(pool::Pool), PROT_READ | PROT_WRITE,
                        MAP_SHARED | (shared_pool != nullptr ? MAP_FIXED : 0), file, 0);
    if (memory != MAP_FAILED) {
      shared_pool = static_cast<pool::Pool*>(memory);
      own_number = ++shared_pool->control.processes;
      struct flock lock = pool::lock_of(own_number);
      fcntl(file, F_OFD_SETLK, &lock);
    }
    close(file);  // Programs close descriptors that they don't know.
  }
  errno = programs_errno;
}

}  // namespace

bool attach_to_cltare() {
  const char* path = std::getenv(pool::file_variable);
  if (path == nullptr) return false;
  std::snprintf(pool_path.data(), pool_path.size(), "%s", path);
  join_pool();
  if (shared_pool == nullptr) return false;
  pthread_atfork(nullptr, nullptr, [] {
    Journal::forget_all();
    join_pool();
  });
  return true;
}

pool::Control& control() {
  return shared_pool->control;
}

std::uint32_t process_number() {
  return own_number;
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
    pool::Slot* slot = can_make_journals ? take_slot(*shared_pool, own_number, getpid()) : nullptr;
    if (slot != nullptr) journal = new (std::nothrow) Journal(*shared_pool, *slot);
    errno = programs_errno;
    if (journal == nullptr) {
      can_make_journals = false;
      return nullptr;
    }
    journal->next_ = first();
    while (!journals.compare_exchange_weak(journal->next_, journal)) continue;
  }
  journal->sleep_ = {};
  journal->digests_.note_wait(nullptr, {});
  journal->native_stacks_.forget_places();
  pthread_setspecific(at_thread_end, journal);
  return current = journal;
}

void Journal::look_around(pool::Head& head, bool has_site) {
  if (sleep_.is_due_before(head.begin)) {
    // Only for the program's own process is it known when it began.
    const bool is_programs_first =
        !sleep_.has_begun() && getppid() == control().tracer && !has_called.exchange(true);
    head.asleep_us = sleep_.end_pause(head.begin);
    if (is_programs_first)
      head.asleep_us =
          SleepMeter::in_microseconds(head.begin - control().started - read_clock(CLOCK_PROCESS_CPUTIME_ID));
  }
  if (has_site) head.stack = number_of_stack(head.begin);
  const Nanos since = std::exchange(head.begin, now());
  charge(since, head.begin);
}

std::uint32_t Journal::number_of_stack(Nanos time) {
  constexpr std::size_t most_remembered = 65'536;
  if (!Interval{control().from, control().until}.contains(time)) return 0;
  try {
    const NativeStack& native = native_stacks_.capture(*this, time);
    if (stack_numbers_.size() == most_remembered) stack_numbers_.clear();
    std::uint32_t& number = stack_numbers_[mixed(native.hash, hash_of_python_stack())];
    if (number != 0) return number;
    const std::uint64_t python_frames = write_python_stack(*this, time);
    pool::Body body;
    body.add(std::uint64_t{++stacks_}).add(python_frames);
    // Python's own frames say more than the interpreter's.
    for (const pool::NativeFrame& frame :
         std::span(native.frames).first(python_frames > 0 ? native.inside_python : native.frames.size()))
      body.add(frame);
    write({.type = pool::Type::stack, .begin = time, .end = time}, body.words());
    return number = stacks_;
  } catch (const std::bad_alloc&) {
    return 0;
  }
}

void Journal::forget_all() {
  journals = nullptr;
  current = nullptr;
}

}  // namespace cltare::layer
