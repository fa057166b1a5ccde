#pragma once

#include "core/io/descriptor.h"

#include "core/system/spawn.h"

namespace cltare {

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
