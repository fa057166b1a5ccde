#pragma once

#include <array>
#include <memory>

#include "core/engine/cl_queue.h"

namespace cltare {

/// A device's queues, all with profiling or all without. Each is made when a plan first needs it.
class QueueSet {
 public:
  explicit QueueSet(Profiling profiling) : profiling_(profiling) {}

  void begin_plan(const Caller& caller, const Context& context, bool is_host_timed, bool is_pipelined) {
    for (std::uint32_t role = 0; role < (is_pipelined ? queue_roles : 1); ++role) {
      auto& queue = queues_.at(role);
      if (!queue)
        queue = std::make_unique<CommandQueue>(caller, context, profiling_, is_host_timed,
                                               static_cast<QueueRole>(role));
      queue->begin_plan(is_host_timed, is_pipelined);
    }
  }

  CommandQueue& operator[](QueueRole role) { return *queues_.at(static_cast<std::size_t>(role)); }

  void collect() {
    for (const auto& queue : queues_) {
      if (queue) queue->collect();
    }
  }

 private:
  Profiling profiling_;
  std::array<std::unique_ptr<CommandQueue>, queue_roles> queues_;
};

}  // namespace cltare
