// Starting and ending child processes. Specific to POSIX.
#pragma once

#include <sys/types.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/io/descriptor.h"

namespace cltare {

/// Changes to the environment that a child inherits. No value removes the variable.
using EnvironmentChanges = std::map<std::string, std::optional<std::string>>;

/// This process's environment with the changes, as NAME=value.
std::vector<std::string> changed_environment(const EnvironmentChanges& changes);
/// As exec takes them, with a null at the end.
std::vector<char*> pointers_to(std::vector<std::string>& texts);

/// A child in a process group of its own, so that Ctrl-C reaches only its parent. Its stdin and
/// `engine_stream_descriptor` are one end of `channel`, and its stdout goes to stderr.
class ChildProcess {
 public:
  /// Throws Failure if it can't be started.
  ChildProcess(const std::vector<std::string>& command, const EnvironmentChanges& changes);
  ~ChildProcess() { end(); }
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  [[nodiscard]] const Descriptor& channel() const { return channel_; }

  /// Sends without the SIGPIPE that a dead child would cause. Its death shows when reading.
  void send(std::string_view bytes) const;

  /// Kills its whole group, and says how it ended, such as "exited with status 1".
  std::string end();

 private:
  pid_t id_ = 0;
  Descriptor channel_;
};

}  // namespace cltare
