// Brings files of format 1 up to date. That format stored every run as a plan, joined a call's details to it
// by time, and left out facts about a job's commands that the plan and the calls imply.
#pragma once

#include "core/model/recording.h"

namespace cltare {

class Format1Upgrade {
 public:
  struct Detail {
    Nanos begin = 0;
    ThreadId thread{};
    std::uint64_t value = 0;
  };

  /// Adds to `batch` what `payload`, which it was decoded from, has in fields that are no longer used.
  void amend(Batch& batch, std::string_view payload);
  /// Call it once the run is whole, since records that belong together can lie in different frames.
  void finish(Recording& recording);

 private:
  // These are a traced program's, and a file holds only one of those.
  std::vector<Detail> details_;
  Batch late_;  ///< Completions that a large batch put in an earlier frame than their commands.
  CommandId last_command_{};
  std::uint32_t live_processes_ = 0;
};

}  // namespace cltare
