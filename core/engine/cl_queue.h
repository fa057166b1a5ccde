#pragma once

#include <span>
#include <vector>

#include "core/engine/backend.h"
#include "core/engine/cl_context.h"
#include "core/model/timestamp_check.h"

namespace cltare {

struct Buffer {
  const char* name = "";
  std::size_t bytes = 0;
  Owned<cl_mem> handle;
  bool has_pinned_host_memory = false;  ///< It is written from pinned memory, and read to that.
  std::optional<ImageLayout> image;
};

/// A command that a command of another queue can wait for.
struct CommandEvent {
  cl_event event = nullptr;
  CommandId command{};
};

/// An in-order queue that keeps an event for each command until `collect` records it. Without
/// profiling it has only the events that other queues wait for, like that of a program that isn't measured.
class CommandQueue {
 public:
  CommandQueue(const Caller& caller, const Context& context, Profiling profiling, bool is_host_timed,
               QueueRole role);

  /// With `is_host_timed`, each command is finished before the next, and no timestamps are read. `is_chained`
  /// says that other queues will wait for its commands.
  void begin_plan(bool is_host_timed, bool is_chained);

  /// The command that was enqueued last. It is valid until `collect`.
  [[nodiscard]] CommandEvent last() const;
  /// Makes the next command wait for one of another queue.
  void await(CommandEvent earlier);

  void write(const Buffer& buffer, const std::byte* from, cl_bool blocks);
  void read(const Buffer& buffer, std::byte* to, cl_bool blocks);
  /// Blocks until `to` holds the buffer's bytes from `offset` on.
  void read_part(const Buffer& buffer, std::size_t offset, std::span<std::byte> to);
  /// Without blocking. The buffer's `lines` begin `pitch` bytes apart on the host.
  void write_lines(const Buffer& buffer, const std::byte* from, std::size_t lines, std::size_t pitch);
  void read_lines(const Buffer& buffer, std::byte* to, std::size_t lines, std::size_t pitch);
  /// Fills it with NaN. `kind` says what for.
  void poison(const Buffer& buffer, CommandKind kind);
  /// The memory may be used once the command has finished. `kind` is `pin` or `map`.
  std::span<std::byte> map(const Buffer& buffer, CommandKind kind, cl_map_flags flags, cl_bool blocks);
  /// `kind` is `unpin` or `unmap`, and `flags` are the map's.
  void unmap(const Buffer& buffer, CommandKind kind, cl_map_flags flags, std::byte* memory);
  void launch(const LoadedKernel& kernel, const Grid& grid, const Grid::Sides& offset = {});
  void flush();
  void finish();

  /// Records the finished commands and lets their events go. Call it outside timed intervals.
  /// Throws Failure (untrusted_timer) for timestamps that the host's clock contradicts.
  void collect();

 private:
  struct Pending {
    NotedCommand command;
    Owned<cl_event> event;
    ObservedCommand seen;
  };

  /// `function` gets the queue, the `arguments` and the three about events, and returns the result code.
  template <class Function, class... Arguments>
  void enqueue(NotedCommand command, const char* name, Function function, Arguments... arguments);

  const Caller& caller_;
  Owned<cl_command_queue> queue_;
  std::vector<Pending> pending_;
  Profiling profiling_;
  QueueRole role_;
  bool is_chained_ = false;
  std::vector<cl_event> awaited_events_;
  std::vector<CommandId> awaited_commands_;
  std::optional<TimestampCheck> timestamp_check_;  ///< None while the host times the commands.
  TimerTally tally_;
};

}  // namespace cltare
