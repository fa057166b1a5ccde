// Samples a program and all that it starts, from outside. It is sent no signal, and no thread is stopped.
//
//     perf events -> EventFeed -> ThreadLedger, with a CodeMap -> Samples
#pragma once

#include "core/sampling/event_feed.h"
#include "core/sampling/thread_ledger.h"

namespace cltare {

class Sampler {
 public:
  /// Adds a stack to the recording. It takes the locations outermost first.
  using AddStack = std::function<StackId(std::span<const Location>)>;

  /// The rings are on. It borrows the symboliser, and the rest is as for a CodeMap and a ThreadLedger.
  Sampler(PerfRings rings, Symboliser& symboliser, std::vector<std::string> drivers, Interval part,
          AddStack add_stack);

  /// Notes what those threads are blocked in, if anything, and the same for the first threads of processes.
  void sample_blocked(std::vector<SystemThread> threads);
  /// `calls` are those since the last time, up to `now`. A call can be missing at that very moment, so the
  /// samples reach only up to the last time.
  std::vector<Sample> advance(const std::vector<CallSpan>& calls, Nanos now);
  /// Gives all the rest. With `has_ended`, the program is gone.
  std::vector<Sample> finish(const std::vector<CallSpan>& calls, Nanos now, bool has_ended);

  [[nodiscard]] std::uint64_t lost() { return feed_.lost(); }

 private:
  void follow(const std::vector<CallSpan>& calls, Nanos until);
  StackId stack_of(const CodePath& path);

  CodeMap code_;
  ThreadLedger ledger_;
  EventFeed feed_;
  AddStack add_stack_;
  std::map<CodePath, StackId> stacks_;
  Nanos last_time_ = 0;
};

}  // namespace cltare
