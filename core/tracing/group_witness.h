#pragma once

#include <sys/types.h>

#include <array>
#include <atomic>
#include <csignal>

#include "core/io/descriptor.h"

namespace cltare {

/// All signals are, but for those that are about cltare itself, can't be caught, or are the C library's own.
bool is_relayed(int signal);

/// A signal doesn't say whether it was sent to one process or to its whole group, as by `kill %1`. So this
/// keeps an idle shell in cltare's group, which gets only the latter kind. It is not a second cltare, since
/// `pkill cltare` would reach that too.
class GroupWitness {
 public:
  /// If the shell can't be started, it sees nothing.
  GroupWitness();
  ~GroupWitness();
  GroupWitness(const GroupWitness&) = delete;
  GroupWitness& operator=(const GroupWitness&) = delete;

  /// Whether the group got that signal since this last asked. A signal handler may call it.
  bool take(int signal);

 private:
  pid_t id_ = 0;
  Descriptor channel_;
  std::array<std::atomic<int>, NSIG> untaken_{};
};

}  // namespace cltare
