#include "core/session/tracing/trace_program.h"

#include <fmt/core.h>

#include <csignal>
#include <cstring>

#include "core/io/clock.h"
#include "core/model/text.h"
#include "core/model/version.h"
#include "core/session/engine_process.h"
#include "core/session/installed_drivers.h"
#include "core/session/own_files.h"
#include "core/session/tracing/drain.h"
#include "core/session/tracing/loaders.h"
#include "core/session/tracing/size_limit.h"

namespace cltare {
namespace {

namespace fs = std::filesystem;

/// A call that stands alone takes a true reading of the clock at each end, and that is nearly all of it.
Nanos cost_of_recording_a_call() {
  constexpr Nanos readings = 200;
  constexpr Nanos stores = 15;
  Nanos least = second;
  for (int attempt = 0; attempt < 5; ++attempt) {
    const Nanos begin = host_time();
    for (Nanos done = 1; done < readings; ++done) host_time();
    least = std::min(least, host_time() - begin);
  }
  return 2 * least / readings + stores;
}

std::string describe_ending(const UserProcess::Ending& ending) {
  if (ending.signal == 0) return fmt::format("exited with status {}", ending.status);
  return fmt::format("was ended by signal {} ({})", ending.signal, strsignal(ending.signal));
}

Error nothing_recorded(const UserProcess::Ending& ending, const Drain& drain,
                       const std::string& loader_seen) {
  std::string reason =
      "It may not use OpenCL, or may have ended first. The layer also can't reach a program that is linked "
      "statically with its loader, is "
      "setuid, or is started with an emptied environment, as by sudo or env -i.";
  if (drain.was_layer_loaded()) {
    reason =
        "The layer was loaded but couldn't make its buffer. Make room in /dev/shm or TMPDIR, and lift any "
        "limit on file size.";
  } else if (!loader_seen.empty() && !supports_layers(loader_seen)) {
    reason = "It chose the loader " + in_quotes(loader_seen) +
             ", which ignores layers. Run `cltare trace` again with --loader and that path.";
  } else if (find_installed_drivers().libraries.empty()) {
    reason =
        "No OpenCL driver is installed, and without one the loader loads no layer. See `cltare devices`.";
  }
  return {ErrorCode::nothing_recorded,
          "No OpenCL call was recorded, and the program " + describe_ending(ending) + ". " + reason};
}

Outcome outcome_of(const UserProcess::Ending& ending, bool was_stopped) {
  Outcome outcome{.exit_status = ending.status};
  if (ending.signal == 0) return outcome;
  const bool is_stop = was_stopped || ending.signal == SIGINT || ending.signal == SIGTERM;
  outcome.error = {is_stop ? ErrorCode::interrupted : ErrorCode::crash,
                   "The program " + describe_ending(ending) + "."};
  return outcome;
}

}  // namespace

void trace_program(const Launch& launch, const TracingHooks& hooks) {
  Program program = launch.program;
  std::error_code ignored;
  if (!program.folder.empty() && !fs::is_directory(program.folder, ignored)) {
    throw Failure(ErrorCode::bad_argument, "The folder " + in_quotes(program.folder) + " does not exist.");
  }
  const fs::path file = find_program(program.arguments.at(0), program.folder, launch.environment);
  const ScratchFolder scratch(folder_in_memory(32 * sizeof(ring::Ring)));
  EnvironmentChanges changes = launch.environment;
  program.stood_in_for = bring_layer_in(launch, file, scratch.path(), changes);
  program.cost_per_call = cost_of_recording_a_call();
  // Drivers load compiled kernels from their caches, which /dev/shm may not allow.
  std::optional<ScratchFolder> caches;
  if (launch.is_cold) point_caches_at(caches.emplace().path(), changes);

  Drain drain(scratch.path(), program.is_calls_only);
  Mark mark{.time = host_time(), .phase = Phase::program};
  UserProcess process(file, program.arguments, program.folder, changes,
                      hooks.on_output ? UserProcess::Streams::captured : UserProcess::Streams::shared);
  if (program.folder.empty()) program.folder = fs::current_path(ignored);
  hooks.on_batch({{.marks = {mark}},
                  RunInfo{program, launch.is_cold ? Start::cold : Start::new_process, std::string(version()),
                          std::time(nullptr)}});

  SizeLimit limit(most_events);
  std::string loader_seen;
  bool was_stopped = false;
  std::optional<UserProcess::Ending> ending;
  while (!ending) {
    if (loader_seen.empty() && !drain.was_layer_loaded()) loader_seen = loaded_loader(process.id());
    if (const int signal = hooks.next_signal()) {
      process.send_signal(signal);
      was_stopped = was_stopped || (signal != SIGUSR1 && signal != SIGUSR2);
    }
    ending = process.wait(std::chrono::milliseconds(50));
    if (const std::string output = process.take_output(); !output.empty()) hooks.on_output(output);
    Batch batch = drain.take_batch(ending ? ending->time : host_time(), process.id());
    limit.apply(batch);
    if (ending) {
      mark.time = ending->time;
      mark.is_end = true;
      batch.marks = {mark};
      batch.outcome = outcome_of(*ending, was_stopped);
      if (!drain.has_seen_calls()) batch.outcome->error = nothing_recorded(*ending, drain, loader_seen);
    }
    hooks.on_batch(batch);
  }
}

}  // namespace cltare
