#pragma once

#include <mutex>
#include <optional>
#include <vector>

#include "core/io/clock.h"
#include "core/model/grid.h"
#include "core/model/plan.h"
#include "core/model/records.h"

namespace cltare {

/// A device's queues. Only pipelined transfers have more than the first.
enum class QueueRole : std::uint8_t { main, upload, download };
constexpr std::uint32_t queue_roles = 3;

/// What a call has to do with one of its track's queues.
struct QueueUse {
  std::optional<QueueRole> queue;
  bool enqueues = false;
};

/// Names are kept as pointers to text that outlives the run, so that timing a call copies no string.
template <class Record>
struct Named {
  Record record;
  const char* name = "";
};

struct NotedCommand {
  Command record;
  const char* name = "";
  Grid grid;
};

/// The records of one thread, which feeds at most one device. That thread writes, and a Recorder takes.
class Track {
 public:
  /// Calls and commands join the tables only once the Recorder has given their names ids.
  struct Records : Tables {
    std::vector<Named<Call>> named_calls;
    std::vector<NotedCommand> noted_commands;
    std::optional<SplitChoice> split_choice;
    std::optional<Named<Call>> open_call;
  };

  /// Between runs only. The other roles' queues have the ids after `queue`.
  void assign(ThreadId thread, QueueId queue, DeviceIndex device);

  /// Times `function`, which returns an OpenCL result code.
  template <class Function>
  Call call(const char* name, Function&& function, QueueUse use = {}) {
    open(name, use);
    const std::int32_t result = function();
    return close(is_muted_ ? 0 : host_time(), result);
  }

  void add(const NotedCommand& command);
  void add(Timings timings);
  void add(Dependency dependency);
  void add(SplitChoice choice);
  /// In the unprofiled and probe phases no call is timed or kept, unless it fails. The open one is still
  /// known.
  void begin_region(std::uint32_t region, Phase phase);
  /// Gives the time since `begin_region`.
  Interval end_region();

  /// Leaves the track empty but for its open call.
  Records take();

  /// The thread on which this is called, if it has begun a region. Safe in a signal handler.
  static ThreadId current_thread();

 private:
  void open(const char* name, QueueUse use);
  Call close(Nanos end, std::int32_t result);

  ThreadId thread_{};
  QueueId queue_{};
  Mark region_;
  bool is_muted_ = false;
  std::mutex mutex_;  ///< `take` holds it only for a swap.
  Records records_;
};

}  // namespace cltare
