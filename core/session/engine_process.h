#pragma once

#include <chrono>
#include <set>

#include "core/io/frames.h"
#include "core/model/request.h"
#include "core/system/scratch_folder.h"

namespace cltare {

/// The drivers that an engine loads, by file or by name.
using Libraries = std::set<std::string>;

enum class Caches : std::uint8_t { users_own, empty };

/// A running `cltare engine` whose loader sees only the given drivers. It is killed with its owner.
class EngineProcess {
 public:
  /// Throws Failure.
  EngineProcess(const Libraries& libraries, Caches caches);

  [[nodiscard]] const Libraries& libraries() const { return libraries_; }
  void send(const Request& request) const;

  /// The next frame's payload, valid until the next call. None if `patience` ran out first, or it has ended.
  std::optional<std::string_view> receive(std::chrono::milliseconds patience);

  [[nodiscard]] bool has_ended() const { return has_ended_; }
  /// Kills it if need be, and says how it ended.
  std::string end() { return child_.end(); }

 private:
  Libraries libraries_;
  ScratchFolder scratch_;
  ChildProcess child_;
  FrameReader reader_;
  bool has_ended_ = false;
};

}  // namespace cltare
