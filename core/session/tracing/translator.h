// Turns a traced program's records, which name objects by their handles, into a Batch's. Doing that here
// keeps tables and locks out of the program.
#pragma once

#include <map>
#include <unordered_map>

#include "core/model/batch_builder.h"
#include "core/session/tracing/ring_reader.h"

namespace cltare {

/// A buffer that the program has mapped.
struct Mapping {
  std::uint64_t bytes = 0;
  bool is_written = false;
};

class Translator : BatchBuilder {
 public:
  ThreadId add_thread(std::uint32_t process);
  /// Frees what it knows of a process that has ended.
  void forget(std::uint32_t process);

  /// Each thread's records in order. They are all in the batch only after `resolve`.
  void add(ThreadId thread, std::uint32_t process, const ring::Head& head,
           std::span<const std::uint64_t> body);
  /// Goes through what was added in the order of time, since one thread can use what another has made.
  void resolve();

  /// For a call that has not returned.
  Call open_call(ThreadId thread, std::uint32_t process, ApiFunction function, std::uint64_t queue,
                 Interval span);

  using BatchBuilder::take_batch;
  [[nodiscard]] bool has_seen_calls() const { return has_names(); }

 private:
  template <class Value>
  using ByHandle = std::unordered_map<std::uint64_t, Value>;

  struct KnownKernel {
    NameId name{};
    std::uint32_t build = 0;
  };
  struct KnownProgram {
    std::uint64_t digest = 0;
    std::uint32_t build = 0;
  };
  struct KnownEvent {
    CommandId command{};
    QueueId queue{};
  };
  struct Process {
    ByHandle<QueueId> queues;
    ByHandle<KnownKernel> kernels;
    ByHandle<KnownProgram> programs;
    ByHandle<KnownEvent> events;
    ByHandle<CommandId> unfinished;             ///< By token.
    std::map<std::uint64_t, Mapping> mappings;  ///< By address.
    ByHandle<std::uint32_t> sub_devices;        ///< Their numbers.
  };
  struct Unresolved {
    ring::Head head;
    std::uint32_t process = 0;
    std::size_t call = 0;  ///< In the batch.
    std::size_t body = 0;  ///< In `bodies_`.
  };

  void resolve_call(Process& process, ring::Type type, BodyReader body, Call& call);
  void add_command(Process& process, BodyReader body, Call& call);
  void add_dependencies(Process& process, BodyReader events, Call& call);
  void add_queue(Process& process, BodyReader body);
  void add_completion(Process& process, const ring::Head& head, BodyReader body);

  QueueId queue_of(Process& process, std::uint64_t handle);
  NameId name_of(ApiFunction function);
  CommandId new_command() { return CommandId{++commands_}; }

  std::vector<Unresolved> unresolved_;
  std::vector<std::uint64_t> bodies_;
  std::map<std::uint32_t, Process> processes_;
  std::array<NameId, 256> function_names_{};

  std::map<std::string, DeviceIndex> devices_;  ///< By id.
  std::uint32_t threads_ = 0;
  std::uint32_t queues_ = 0;
  std::uint32_t commands_ = 0;
  std::uint32_t allocations_ = 0;
  std::uint32_t builds_ = 0;
  std::uint32_t program_versions_ = 0;  ///< Making a program gives a new one, and so does each build of it.
};

}  // namespace cltare
