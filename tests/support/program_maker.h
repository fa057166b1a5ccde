// Made-up traced programs, with times that are known exactly.
#pragma once

#include <map>

#include "core/model/recording.h"
#include "tests/support/short_units.h"

namespace cltare {

Access in_buffer(std::uint32_t buffer, Access::Use use = Access::Use::may_write, ByteRange range = {});
Access on_host(std::uint64_t address, std::uint64_t bytes, Access::Use use);
/// The accesses of a write or a read.
std::vector<Access> between(CommandKind kind, std::uint32_t buffer, ByteRange range, std::uint64_t address);

/// One command, and how the driver treats it.
struct Work {
  CommandKind kind = CommandKind::kernel;
  Nanos length = 0;
  Nanos latency = 0;  ///< From when it could run to its start.
  Nanos call = 0;     ///< How long its enqueue call takes, or for a blocking one how long that outlasts it.
  std::uint64_t bytes = 0;
  std::vector<CommandId> after;  ///< Its list of events.
  Nanos held_for = 0;  ///< The driver submits it only this long after its call, as one that awaits a flush.
  bool is_blocking = false;
  bool is_pageable = false;
  bool gives_event = false;
  bool has_timestamps = true;
  std::int32_t status = 0;
  std::string name = "step";
  WorkSize size;
  std::optional<KernelVariant> variant;
  std::uint16_t new_memory_mib = 0;
  /// With none, a launch may write buffer 1, an upload goes to buffer 2, and a download comes from buffer 1.
  std::vector<Access> accesses;
  bool has_new_values = false;
};

/// Writes the records that the layer would, over a driver that keeps to OpenCL's rules and has a clock of its
/// own for each queue. Each thread has its own time, which only its calls and `pause` advance. Calls that
/// touch the same queue or event must be made in the order of their begins.
class ProgramMaker {
 public:
  static constexpr Nanos start = 5 * second;

  /// It begins with one thread, and an in-order queue for each device.
  explicit ProgramMaker(const std::vector<DeviceInfo>& devices);

  ThreadId add_thread(std::uint32_t process = 1);
  QueueId add_queue(DeviceIndex device, bool is_out_of_order = false);
  /// What follows is done by that thread.
  void switch_to(ThreadId thread) { thread_ = thread; }
  /// Switches to the thread that is furthest behind.
  void switch_to_earliest();
  [[nodiscard]] Nanos now() const { return times_.at(thread_); }

  /// The calls that follow come from these frames, outermost first.
  void call_from(const std::vector<Frame>& frames);
  /// The same, for lines of the user's file "app.c".
  void call_from_lines(const std::vector<std::uint32_t>& lines);

  void pause(Nanos length) { times_[thread_] += length; }
  void sleep(Nanos length);
  Call& call(const std::string& function, Nanos length = 0, QueueId queue = {});
  void allocate(std::uint64_t bytes, Nanos length = 0);
  void build(std::uint64_t digest, Nanos length);
  CommandId enqueue(const Work& work, QueueId queue = QueueId{1});
  // Each returns `lag` after the last command that it waits for has ended.
  void finish(Nanos lag = 0, QueueId queue = QueueId{1});
  void wait_for(const std::vector<CommandId>& events, Nanos lag = 0);
  /// Makes a user event that `signal` will set at `time`.
  CommandId user_event(Nanos time);
  /// Pauses until that time, and sets it.
  void signal(CommandId event);
  /// The records so far, for a test to add others.
  Batch& records() { return batch_; }
  NameId name(const std::string& text);
  /// Of the transfer that was enqueued last.
  void add_digest(std::uint64_t value, Digest::Source source = Digest::Source::write);
  /// A sleep during which the system showed what the thread waited for.
  void block(Nanos length, Sample::State state);
  /// Own code in the frames of the last `call_from`, with its samples. A helper runs it while the thread
  /// waits.
  void spend(Nanos length, Sample::State state = Sample::State::running, bool is_helpers = false);
  /// Ends the region so far, and begins another.
  void begin_region(Phase phase);

  /// When a command really ran.
  [[nodiscard]] Interval ran(CommandId command) const { return ran_.at(command); }
  /// All its records. The program ends once its threads and commands have.
  [[nodiscard]] Batch whole() const;
  [[nodiscard]] Recording finished() const { return Recording(whole()); }

 private:
  struct QueueState {
    Nanos all_end = 0;
    Nanos barrier_end = 0;
  };

  /// Records the dependencies, and gives the time by which all had ended.
  Nanos await(CommandId waiter, const std::vector<CommandId>& events);

  Batch batch_;
  ThreadId thread_{};
  StackId stack_{};
  Nanos asleep_ = 0;  ///< Since the last call.
  std::map<ThreadId, Nanos> times_;
  std::map<QueueId, QueueState> queues_;
  std::map<CommandId, Interval> ran_;
  std::map<std::vector<Access>, AccessId> lists_;
  std::uint32_t ids_ = 0;
};

}  // namespace cltare
