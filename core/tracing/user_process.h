#pragma once

#include <filesystem>
#include <future>
#include <thread>

#include "core/model/time.h"
#include "core/system/child_process.h"

namespace cltare {

/// The file that a shell would run for `name`. Throws Failure (program_not_found, program_not_runnable).
std::filesystem::path find_program(const std::string& name, const std::filesystem::path& folder,
                                   const EnvironmentChanges& changes);

/// A program that is not cltare's own. It is killed with its owner.
class UserProcess {
 public:
  enum class Streams : std::uint8_t {
    shared,    ///< It has cltare's terminal and process group, as if a shell had started it.
    captured,  ///< It reads a file or nothing, has a group of its own, and its output can be taken.
  };
  struct Ending {
    Nanos time = 0;
    int status = 0;
    int signal = 0;  ///< That killed it, or 0.
  };

  /// Throws Failure (program_not_runnable).
  UserProcess(const std::filesystem::path& file, std::vector<std::string> arguments,
              const std::filesystem::path& folder, const EnvironmentChanges& changes, Streams streams,
              const std::string& input = {});
  ~UserProcess();
  UserProcess(const UserProcess&) = delete;
  UserProcess& operator=(const UserProcess&) = delete;

  [[nodiscard]] pid_t id() const { return id_; }
  void send_signal(int signal) const;
  /// None if it is still running after `patience`.
  [[nodiscard]] std::optional<Ending> wait(std::chrono::milliseconds patience) const;

  /// What it has written since the last call. Only the end is kept of a flood.
  std::string take_output();

 private:
  /// Takes what is there. False once all writers have gone.
  bool read_output();

  pid_t id_ = 0;
  Streams streams_;
  std::shared_future<Ending> ending_;
  Descriptor pipe_;
  std::mutex mutex_;
  std::string output_;
  std::jthread reader_;
};

}  // namespace cltare
