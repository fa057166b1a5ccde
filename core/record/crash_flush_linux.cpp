#include <poll.h>
#include <sys/eventfd.h>

#include <atomic>
#include <csignal>
#include <cstdlib>

#include "core/record/crash_flush.h"
#include "core/record/track.h"

namespace cltare::crash_flush {
namespace {

// Shared with the signal handler, which can use only atomics and system calls.
std::atomic<bool> is_streaming = false;
std::atomic<bool> is_dying = false;
std::atomic<bool> sent_crash_flush = false;
std::atomic<ThreadId> crashed_thread{};

int wake_descriptor() {
  static const int descriptor = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  return descriptor;
}

void send_crash_flush() {
  if (!is_streaming) return;
  crashed_thread = Track::current_thread();
  is_dying = true;
  wake();
  // Bounded, because the crash may have left a lock that the streamer needs.
  for (int waited_ms = 0; waited_ms < 500 && !sent_crash_flush; ++waited_ms) poll(nullptr, 0, 1);
}

void on_fatal_signal(int signal) {
  send_crash_flush();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

void install() {
  wake_descriptor();
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP})
    std::signal(signal, on_fatal_signal);
  std::atexit(send_crash_flush);
}

void set_streaming(bool is_on) {
  is_streaming = is_on;
}

bool wait(int milliseconds) {
  pollfd woken{.fd = wake_descriptor(), .events = POLLIN};
  eventfd_t ignored = 0;
  if (poll(&woken, 1, milliseconds) > 0) eventfd_read(woken.fd, &ignored);
  return is_dying;
}

void wake() {
  eventfd_write(wake_descriptor(), 1);
}

void mark_sent() {
  sent_crash_flush = true;
}

ThreadId dying_thread() {
  return crashed_thread;
}

}  // namespace cltare::crash_flush
