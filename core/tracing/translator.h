// Turns a traced program's records, which name objects by their handles, into a Batch's. Doing that here
// keeps tables and locks out of the program.
#pragma once

#include <deque>
#include <map>
#include <unordered_map>

#include "core/model/batch_builder.h"
#include "core/tracing/kernel_table.h"
#include "core/tracing/memory_map.h"
#include "core/tracing/source_history.h"
#include "core/tracing/stack_table.h"

namespace cltare {

class Translator : BatchBuilder {
 public:
  /// Calls before it are dropped, though the objects that they make are known. Those after it are only
  /// counted.
  Interval part{0, latest_time};

  /// This takes the process's id. All else takes its number in the pool.
  ThreadId add_thread(std::uint32_t process);
  /// Frees what it knows of a process that has ended.
  void forget(std::uint32_t process);
  /// The same for everything, with the batch that is being made.
  void give_up();

  /// Each thread's records in order. They are all in the batch only after `resolve`.
  void add(ThreadId thread, std::uint32_t process, const pool::Head& head,
           std::span<const std::uint64_t> body);
  /// Goes through what was added in the order of time, since one thread can use what another has made.
  void resolve();

  /// For a call that has not returned.
  Call open_call(ThreadId thread, std::uint32_t process, ApiFunction function, std::uint64_t queue,
                 std::uint32_t stack, Interval span);

  StackId add_stack(std::span<const Location> locations) { return stacks_.add(locations, batch); }
  void add_process(const ProcessInfo& process) { batch.processes.push_back(process); }

  using BatchBuilder::take_batch;
  [[nodiscard]] bool has_seen_calls() const { return has_names(); }
  [[nodiscard]] std::size_t events() const { return batch.events(); }
  [[nodiscard]] std::uint64_t calls_after_part() const { return calls_after_part_; }
  [[nodiscard]] const std::vector<Gap>& gaps() const { return gaps_; }
  [[nodiscard]] const StackTable& stacks() const { return stacks_; }

 private:
  template <class Value>
  using ByHandle = std::unordered_map<std::uint64_t, Value>;

  struct KnownQueue {
    QueueId id{};
    int references = 1;
    std::uint64_t device = 0;
  };
  struct KnownEvent {
    CommandId command{};
    QueueId queue{};
  };
  struct Process {
    MemoryMap memory;
    ByHandle<KnownQueue> queues;
    KernelTable kernels;
    std::map<std::pair<ThreadId, pool::Text>, std::string> texts;  ///< Until a record takes them.
    std::map<ThreadId, std::vector<std::uint64_t>> event_lists;    ///< Likewise.
    ByHandle<KnownEvent> events;
    ByHandle<CommandId> unfinished;  ///< By token.
    /// Of each thread, for their digests. A command can end, and so leave `unfinished`, before it gets one.
    std::map<ThreadId, std::deque<std::pair<std::uint64_t, CommandId>>> latest_transfers;
    ByHandle<std::uint32_t> sub_devices;  ///< Their numbers.
  };
  static constexpr std::size_t not_kept = SIZE_MAX;
  struct Unresolved {
    pool::Head head;
    ThreadId thread{};
    std::uint32_t process = 0;
    std::size_t call = 0;  ///< In the batch, or `not_kept`.
    std::size_t body = 0;  ///< In `bodies_`.
  };

  Call& add_call(ThreadId thread, const pool::Head& head);
  void add_polling(ThreadId thread, const pool::Head& head, BodyReader body);
  void add_gap(const Gap& gap);
  Process& process_numbered(std::uint32_t number);
  NameId name_of(ApiFunction function);
  static std::string take_text(Process& process, ThreadId thread, pool::Text kind);

  void resolve_fact(Process& process, const Unresolved& record, BodyReader body);
  // From here on, a pointer to a call is null if that call is not kept.
  void resolve_call(Process& process, const Unresolved& record, BodyReader body, Call* call);
  void add_build(Process& process, const Unresolved& record, BodyReader body, Call* call);
  void add_allocation(Process& process, BodyReader body, Call* call);
  void add_new_kernel(Process& process, std::uint64_t handle, Call* call);

  // These are in translator_commands.cpp.
  void add_queue(Process& process, BodyReader body);
  static void count_queue_references(Process& process, const pool::Head& head, std::uint64_t handle);
  QueueId queue_of(Process& process, std::uint64_t handle, Nanos time);
  void add_command(Process& process, const Unresolved& record, BodyReader body, Call* call);
  void describe_launch(Process& process, const pool::Enqueue& enqueue, Call& call, Command& command);
  void add_dependencies(Process& process, ThreadId thread, BodyReader rest, Call& call);
  void add_digest(Process& process, const Unresolved& record, BodyReader body);
  void add_completion(Process& process, const pool::Head& head, BodyReader body);
  CommandId new_command() { return CommandId{++commands_}; }

  std::vector<Unresolved> unresolved_;
  std::vector<std::uint64_t> bodies_;
  std::map<std::uint32_t, Process> processes_;
  StackTable stacks_;
  SourceHistory sources_;
  /// A digest of the values in the latest launch, by its stack and its kernel's name.
  ByHandle<std::uint64_t> launch_values_;
  std::array<NameId, 256> function_names_{};

  std::map<std::string, DeviceIndex> devices_;  ///< By id.
  // These count what has been given an id so far.
  std::uint32_t threads_ = 0;
  std::uint32_t queues_ = 0;
  std::uint32_t commands_ = 0;
  std::uint32_t allocations_ = 0;
  std::uint32_t memories_ = 0;
  std::uint32_t builds_ = 0;
  std::uint32_t new_kernels_ = 0;
  std::uint32_t pollings_ = 0;
  std::uint32_t cpu_uses_ = 0;

  std::uint64_t calls_after_part_ = 0;
  std::vector<Gap> gaps_;
  std::uint32_t program_versions_ = 0;  ///< Making a program gives a new one, and so does each build of it.
};

}  // namespace cltare
