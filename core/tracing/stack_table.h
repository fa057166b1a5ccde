#pragma once

#include <map>
#include <set>
#include <unordered_map>

#include "core/model/records.h"
#include "core/tracing/body_reader.h"

namespace cltare {

/// Merges the call stacks that each thread numbers for itself into the recording's one tree. The locations
/// that it adds have only what the program could tell. A Symboliser fills in the rest.
class StackTable {
 public:
  /// Takes each thread's records from `module` on, in order.
  void add(ThreadId thread, std::uint32_t process, pool::Type type, BodyReader body, Tables& tables);
  [[nodiscard]] StackId id_of(ThreadId thread, std::uint32_t number) const;
  void forget(std::uint32_t process);
  /// Takes the locations outermost first.
  StackId add(std::span<const Location> locations, Tables& tables);

  /// Says what it could not take.
  void add_limits_to(Heartbeat& heartbeat) const;

 private:
  struct KnownThread {
    std::uint32_t process = 0;
    std::map<std::uint64_t, Location> modules;
    std::vector<Frame> python_frames;  ///< Of the stack that comes next.
    std::unordered_map<std::uint32_t, StackId> stacks;
  };

  void add_stack(KnownThread& thread, BodyReader body, Tables& tables);
  StackId extend(StackId caller, const Location& location, Tables& tables);

  std::unordered_map<ThreadId, KnownThread> threads_;
  /// By file, build id or function, and offset or line.
  std::map<std::tuple<std::string, std::string, std::uint64_t>, LocationId> locations_;
  std::map<std::pair<StackId, LocationId>, StackId> stacks_;
  std::string unknown_python_;
  std::set<StackId> cut_;
  std::uint64_t dropped_ = 0;
};

}  // namespace cltare
