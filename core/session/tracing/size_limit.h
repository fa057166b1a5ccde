#pragma once

#include "core/model/recording.h"

namespace cltare {

/// Past the most events that can be opened, the program runs on and its records count as lost.
class SizeLimit {
 public:
  explicit SizeLimit(std::size_t most) : most_(most) {}

  void apply(Batch& batch) {
    events_ += batch.events();
    if (events_ > most_) {
      dropped_ += batch.events();
      batch.calls = {};
      batch.commands = {};
      batch.dependencies = {};
      batch.allocations = {};
      batch.builds = {};
      if (dropped_ > most_ / 10) batch.completions = {};  // By now all are for dropped commands.
    }
    if (batch.heartbeat) batch.heartbeat->lost_records += dropped_;
  }

 private:
  std::size_t most_;
  std::size_t events_ = 0;
  std::size_t dropped_ = 0;
};

}  // namespace cltare
