#include "core/tracing/user_process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

#include "core/io/clock.h"
#include "core/model/error.h"
#include "core/model/text.h"

namespace cltare {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void reject(ErrorCode code, const std::string& name, const std::string& reason) {
  throw Failure(code, "Can't run " + in_quotes(name) + ": " + reason + ".");
}

bool is_runnable(const fs::path& file) {
  std::error_code ignored;
  return fs::is_regular_file(file, ignored) && access(file.c_str(), X_OK) == 0;
}

bool is_text(const fs::path& file) {
  std::string line;
  std::getline(std::ifstream(file), line);
  return line.find('\0') == std::string::npos;
}

/// Leaves it unreaped, so that its id is no other process's when a signal is sent.
UserProcess::Ending await(pid_t id) {
  siginfo_t info{};
  while (waitid(P_PID, id, &info, WEXITED | WNOWAIT) != 0 && errno == EINTR) continue;
  if (info.si_code == CLD_EXITED) return {host_time(), info.si_status};
  return {host_time(), 128 + info.si_status, info.si_status};
}

}  // namespace

fs::path find_program(const std::string& name, const fs::path& folder, const EnvironmentChanges& changes) {
  std::error_code ignored;
  if (name.find('/') != std::string::npos) {
    fs::path file = fs::absolute(folder / name);
    if (!fs::exists(file, ignored)) reject(ErrorCode::program_not_found, name, "there is no such file");
    if (fs::is_directory(file, ignored)) reject(ErrorCode::program_not_runnable, name, "it is a folder");
    if (!is_runnable(file))
      reject(ErrorCode::program_not_runnable, name, "it is not executable; see chmod +x");
    return file;
  }
  const std::string path = variable_in(changes, "PATH");
  for (const std::string_view place : split(path.empty() ? std::string_view("/usr/bin:/bin") : path, ':')) {
    if (!name.empty() && is_runnable(folder / place / name)) return fs::absolute(folder / place / name);
  }
  reject(ErrorCode::program_not_found, name,
         "it is not on the PATH" +
             (is_runnable(folder / name) ? ". For the one in this folder, write ./" + printable(name) : ""));
}

UserProcess::UserProcess(const fs::path& file, std::vector<std::string> arguments, const fs::path& folder,
                         const EnvironmentChanges& changes, Streams streams, const std::string& input)
    : streams_(streams) {
  // Without O_NONBLOCK, a named pipe would hold this up until it has a writer.
  const Descriptor source(
      open(input.empty() ? "/dev/null" : (folder / input).c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!source)
    reject(ErrorCode::program_not_runnable, file,
           "its input " + in_quotes(input) + " can't be read: " + system_error_text());
  fcntl(source.number(), F_SETFL, 0);
  std::array<int, 2> ends{-1, -1};
  if (streams == Streams::captured && pipe2(ends.data(), O_CLOEXEC) != 0)
    reject(ErrorCode::internal, file, system_error_text());
  pipe_ = Descriptor(ends[0]);
  const Descriptor far_end(ends[1]);
  if (pipe_) fcntl(pipe_.number(), F_SETFL, O_NONBLOCK);
  const ProcessGroup group = pipe_ ? ProcessGroup::own : ProcessGroup::shared;
  const auto arrange = [&](posix_spawn_file_actions_t* actions) {
    if (!folder.empty()) posix_spawn_file_actions_addchdir_np(actions, folder.c_str());
    if (!pipe_) return;
    posix_spawn_file_actions_adddup2(actions, far_end.number(), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(actions, far_end.number(), STDERR_FILENO);
    posix_spawn_file_actions_adddup2(actions, source.number(), STDIN_FILENO);
  };
  errno = spawn(id_, file, arguments, changes, group, arrange);
  if (errno == ENOEXEC && is_text(file)) {  // A script without its first line, which a shell would run.
    arguments[0] = file;
    arguments.insert(arguments.begin(), "sh");
    errno = spawn(id_, "/bin/sh", arguments, changes, group, arrange);
  }
  if (errno == ENOENT) reject(ErrorCode::program_not_found, file, "the interpreter that it names is missing");
  if (errno != 0) reject(ErrorCode::program_not_runnable, file, system_error_text());
  ending_ = std::async(std::launch::async, await, id_);
  if (!pipe_) return;
  // Apart from its owner, so that the program never waits for the window.
  reader_ = std::jthread([this](const std::stop_token& stop) {
    for (pollfd readable{pipe_.number(), POLLIN}; !stop.stop_requested();) {
      if (poll(&readable, 1, 20) > 0 && !read_output()) return;
    }
  });
}

UserProcess::~UserProcess() {
  if (!wait({})) send_signal(SIGKILL);
  ending_.wait();
  waitpid(id_, nullptr, 0);
  if (!pipe_) return;
  // A script's children may still be saving their work, and a closed pipe would kill them at their next word.
  reader_ = {};
  fcntl(pipe_.number(), F_SETFL, 0);
  std::thread([pipe = std::move(pipe_)] {
    while (!pipe.read_some().value_or("").empty()) continue;
  }).detach();
}

void UserProcess::send_signal(int signal) const {
  kill(streams_ == Streams::captured ? -id_ : id_, signal);
}

std::optional<UserProcess::Ending> UserProcess::wait(std::chrono::milliseconds patience) const {
  return ending_.wait_for(patience) == std::future_status::ready ? std::optional(ending_.get())
                                                                 : std::nullopt;
}

bool UserProcess::read_output() {
  constexpr std::size_t most_bytes = std::size_t{256} << 10;
  const std::scoped_lock lock(mutex_);
  std::array<char, 65'536> bytes{};
  // NOLINTNEXTLINE(clang-analyzer-unix.BlockInCriticalSection): this pipe doesn't block.
  const ssize_t count = read(pipe_.number(), bytes.data(), bytes.size());
  if (count > 0) output_.append(bytes.data(), count);
  if (output_.size() > 2 * most_bytes) output_.replace(0, output_.size() - most_bytes, "\n[…]\n");
  return count != 0;
}

std::string UserProcess::take_output() {
  if (pipe_) read_output();
  const std::scoped_lock lock(mutex_);
  return std::exchange(output_, {});
}

}  // namespace cltare
