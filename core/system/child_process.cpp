#include "core/system/child_process.h"

#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstring>
#include <thread>

#include "core/model/error.h"
#include "core/model/request.h"
#include "core/model/text.h"

namespace cltare {

ChildProcess::ChildProcess(const std::vector<std::string>& command, const EnvironmentChanges& changes) {
  std::array<int, 2> ends{-1, -1};
  const bool has_channel = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0;
  channel_ = Descriptor(ends[0]);
  const Descriptor far_end(ends[1]);
  const auto arrange = [&](posix_spawn_file_actions_t* actions) {
    posix_spawn_file_actions_adddup2(actions, far_end.number(), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(actions, STDERR_FILENO, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(actions, STDIN_FILENO, engine_stream_descriptor);
  };
  if (has_channel) errno = spawn(id_, command.front(), command, changes, ProcessGroup::own, arrange);
  if (errno != 0) {
    const std::string reason = system_error_text();
    throw Failure(ErrorCode::internal,
                  fmt::format("Can't start {}: {}.", in_quotes(command.front()), reason));
  }
}

void ChildProcess::send(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t sent = ::send(channel_.number(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return;
    if (sent > 0) bytes.remove_prefix(sent);
  }
}

std::string ChildProcess::end() {
  const pid_t id = std::exchange(id_, 0);
  if (id <= 0) return "ended";
  // A child that is already dying keeps its own status.
  kill(-id, SIGKILL);
  int status = 0;
  for (int waited_ms = 0; waitpid(id, &status, WNOHANG) == 0; ++waited_ms) {
    // A process inside a kernel-mode driver can take long to die, and Stop must not wait for that.
    if (waited_ms == 400) {
      std::thread([id] { waitpid(id, nullptr, 0); }).detach();
      return "was killed";
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  if (!WIFSIGNALED(status)) return fmt::format("exited with status {}", WEXITSTATUS(status));
  if (WTERMSIG(status) == SIGKILL) return "was killed, perhaps for lack of memory";
  return fmt::format("crashed with signal {} ({})", WTERMSIG(status), strsignal(WTERMSIG(status)));
}

}  // namespace cltare
