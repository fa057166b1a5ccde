#include "core/tracing/group_witness.h"

#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>

#include "core/system/spawn.h"

namespace cltare {
namespace {

/// It writes a byte for each signal, and answers each line with a zero once it has handled those before.
std::string witness_script() {
  std::string script;
  for (int signal = 1; signal < NSIG; ++signal) {
    // Without the exit, the trap for SIGPIPE would set itself off for ever once cltare is gone.
    if (is_relayed(signal)) script += fmt::format(R"(trap 'woken=1; printf "\{0:o}" || exit' {0}; )", signal);
  }
  return script + R"(while woken=; if read -r _; then printf '\0'; else [ "$woken" ]; fi; do :; done)";
}

}  // namespace

bool is_relayed(int signal) {
  constexpr std::array never{SIGKILL, SIGSTOP, SIGCHLD, SIGTTIN, SIGTTOU};
  struct sigaction action{};
  return std::ranges::count(never, signal) == 0 && sigaction(signal, nullptr, &action) == 0;
}

GroupWitness::GroupWitness() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return;
  channel_ = Descriptor(ends[0]);
  const Descriptor far_end(ends[1]);
  const auto arrange = [&](posix_spawn_file_actions_t* actions) {
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO})
      posix_spawn_file_actions_adddup2(actions, far_end.number(), stream);
  };
  // A shell can't trap a signal that was ignored when it began, as SIGINT is for a script's background job.
  if (spawn(id_, "/bin/sh", {"sh", "-c", witness_script()}, {}, ProcessGroup::shared, arrange,
            IgnoredSignals::reset) != 0)
    id_ = 0;
}

GroupWitness::~GroupWitness() {
  if (id_ == 0) return;
  kill(id_, SIGKILL);
  waitpid(id_, nullptr, 0);
}

bool GroupWitness::take(int signal) {
  constexpr int patience_in_milliseconds = 500;
  if (send(channel_.number(), "\n", 1, MSG_NOSIGNAL | MSG_DONTWAIT) != 1) return false;
  pollfd answer{channel_.number(), POLLIN};
  for (unsigned char seen = 0; poll(&answer, 1, patience_in_milliseconds) > 0 &&
                               recv(answer.fd, &seen, 1, MSG_DONTWAIT) == 1 && seen > 0 && seen < NSIG;)
    ++untaken_[seen];
  // Only real-time signals queue. Of any other, several that wait count as one.
  const int count = untaken_[signal];
  untaken_[signal] -= signal >= SIGRTMIN ? std::min(count, 1) : count;
  return count > 0;
}

}  // namespace cltare
