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

namespace cltare::layer {
namespace {

// Nothing here has a destructor, since threads go on calling while the process exits.
std::array<char, PATH_MAX> pool_path{};
pool::Pool* shared_pool = nullptr;
std::uint32_t own_number = 0;
std::atomic<Journal*> journals = nullptr;
std::atomic<int> free_journals = 0;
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
      if (Journal* own = std::exchange(current, nullptr)) {
        own->is_taken_ = false;
        ++free_journals;
      }
    });
    return key;
  }();
  const Nanos began = host_time();
  Journal* journal = free_journals > 0 ? first() : nullptr;
  while (journal != nullptr && journal->is_taken_.exchange(true)) journal = journal->next_;
  if (journal != nullptr) {
    --free_journals;
  } else {
    const int programs_errno = errno;
    try {
      if (pool::Slot* slot = take_slot(*shared_pool, own_number, getpid()))
        journal = new Journal(*shared_pool, *slot);
    } catch (const std::bad_alloc&) {
      control().count_as_lost(host_time());
    }
    errno = programs_errno;
    was_refused = journal == nullptr;
    if (was_refused) return nullptr;
    journal->next_ = first();
    while (!journals.compare_exchange_weak(journal->next_, journal)) continue;
  }
  const Work work(*journal, LayerWork::stacks, began);
  journal->slot().thread = gettid();
  journal->sleep_ = {};
  journal->digests_.note_wait(nullptr, {});
  if (journal->wants_stacks_) {
    journal->write_parts({.type = pool::Type::thread_start, .begin = began, .end = began},
                         static_cast<std::uint64_t>(journal->slot().thread));
    journal->stacks_.enter_thread();
  }
  pthread_setspecific(at_thread_end, journal);
  return current = journal;
}

void Journal::note_sleep(pool::Head& head) {
  // Only for the program's own process is it known when it began.
  const bool is_programs_first =
      !sleep_.has_begun() && getppid() == control().tracer && !has_called.exchange(true);
  head.asleep_us = sleep_.end_pause(head.begin);
  if (is_programs_first)
    head.asleep_us =
        SleepMeter::in_microseconds(head.begin - control().started - read_clock(CLOCK_PROCESS_CPUTIME_ID));
}

void Journal::prepare_call(pool::Head& head, bool has_site) {
  {
    const Work work(*this, LayerWork::stacks, head.begin);
    if (sleep_.is_due_before(head.begin)) note_sleep(head);
    if (has_site) head.stack = number_of_stack(head.begin, work.outer());
  }
  head.begin = now();
}

void Journal::add_stack_of_failure(pool::Head& head) {
  const Work work(*this, LayerWork::stacks, head.end);
  head.stack = number_of_stack(head.begin, work.outer());
}

std::uint32_t Journal::number_of_stack(Nanos time, LayerWork interrupted) {
  return interrupted != LayerWork::stacks && control().is_recording(time) ? stacks_.number_of_current(time)
                                                                          : 0;
}

void Journal::charge(Interval work) {
  constexpr Nanos shortest_detour = 20 * microsecond;
  sleep_.end_work(work);
  work = overlap(work, {control().from, control().until});
  if (work.length() >= shortest_detour) {
    write_aside({.type = pool::Type::detour, .begin = work.begin, .end = work.end});
  } else {
    std::atomic<Nanos>& total = slot().own_time;
    total.store(total.load(std::memory_order_relaxed) + work.length(), std::memory_order_relaxed);
  }
}

void Journal::forget_all() {
  journals = nullptr;
  free_journals = 0;
  current = nullptr;
  was_refused = false;
}

}  // namespace cltare::layer
