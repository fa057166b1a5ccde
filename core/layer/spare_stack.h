// A thread may have next to no stack left when it makes a call. So the layer's rare and deep work, such as
// taking in a new call stack or asking the driver about a new object, runs on a stack of its own.
//
// A garbage collector stops a thread with a signal and then scans its stack, which must be the real one. So
// signals wait meanwhile. That takes two system calls, which is why the work for an ordinary call stays where
// it is.
#pragma once

#include <pthread.h>

#include <array>
#include <csignal>
#include <new>

namespace cltare::layer {

/// While it lives, the layer's system calls don't act on a pthread_cancel, which is for the program's own.
class Uncancellable {
 public:
  Uncancellable() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &earlier_); }
  ~Uncancellable() { pthread_setcancelstate(earlier_, nullptr); }
  Uncancellable(const Uncancellable&) = delete;
  Uncancellable& operator=(const Uncancellable&) = delete;

 private:
  int earlier_ = PTHREAD_CANCEL_ENABLE;
};

class SpareStack {
 public:
  /// `work` may throw only bad_alloc. A thread that it starts has its signals blocked.
  template <class Work>
  void run(const Work& work) {
    if (!call([](const void* data) { (*static_cast<const Work*>(data))(); }, &work)) throw std::bad_alloc();
  }

 private:
  /// False if memory ran out.
  bool call(void (*work)(const void*), const void* data);

  bool is_in_use_ = false;
  sigset_t blocked_;
  sigset_t programs_;
  alignas(16) std::array<char, 96 << 10> room_;  ///< Left untouched, so that most of it costs no memory.
};

}  // namespace cltare::layer
