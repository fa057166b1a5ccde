#include "core/tracing/trace_program.h"

#include "core/io/clock.h"
#include "core/model/secrets.h"
#include "core/model/text.h"
#include "core/model/version.h"
#include "core/system/driver_caches.h"
#include "core/system/measuring.h"
#include "core/system/own_files.h"
#include "core/system/scratch_folder.h"
#include "core/tracing/capture_receiver.h"
#include "core/tracing/follower.h"
#include "core/tracing/loaders.h"
#include "core/tracing/price_check.h"
#include "core/tracing/signal_relay.h"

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

/// Gives whether the drivers' caches have grown meanwhile.
std::optional<bool> follow_to_end(const Launch& launch, const TracingHooks& hooks) {
  Program program = launch.program;
  std::error_code ignored;
  if (!program.folder.empty() && !fs::is_directory(program.folder, ignored)) {
    throw Failure(ErrorCode::bad_argument, "The folder " + in_quotes(program.folder) + " does not exist.");
  }
  const fs::path file = find_program(program.arguments.at(0), program.folder, launch.environment);
  const ScratchFolder scratch(folder_in_memory(4 * sizeof(pool::Pool)));
  EnvironmentChanges changes = launch.environment;
  program.stood_in_for = bring_layer_in(launch, file, scratch.path(), changes);
  program.stacks = launch.wants_stacks ? Program::Stacks::on : Program::Stacks::off;
  program.knows_memory = true;
  program.cost_per_call = cost_of_recording_a_call();
  // Drivers load compiled kernels from their caches, which /dev/shm may not allow.
  std::optional<ScratchFolder> caches;
  if (launch.is_cold) point_caches_at(caches.emplace().path(), changes);

  const Measuring measuring;
  // It starts before the rings, so that it is not sampled.
  std::optional<GroupWitness> witness;
  if (!hooks.next_signal) witness.emplace();
  std::optional<PerfRings> rings;
  program.sampling =
      launch.wants_stacks && launch.wants_samples ? rings.emplace().state() : Program::Sampling::off;
  Drain drain(scratch.path(), program);
  changes[pool::file_variable] = drain.pool_path();
  if (hooks.capture != nullptr) hooks.capture->listen(drain.pool_path(), drain.capture_order());
  Follower follower(program, drain, hooks);
  // The relay ends before the process is reaped.
  std::optional<UserProcess> process;
  std::optional<SignalRelay> relay;
  if (witness) relay.emplace(*witness);
  const Nanos from = host_time() + program.records_after;
  drain.record({from, program.records_for > 0 ? from + program.records_for : latest_time});
  if (rings && rings->state() == Program::Sampling::on) follower.sample(std::move(*rings));
  const fs::file_time_type started = fs::file_time_type::clock::now();
  process.emplace(file, program.arguments, program.folder, changes,
                  hooks.on_output ? UserProcess::Streams::captured : UserProcess::Streams::shared,
                  launch.input);
  if (relay) SignalRelay::aim_at(process->id());

  std::optional<UserProcess::Ending> ending;
  const auto wait_a_moment = [&] {
    if (const int signal = relay ? 0 : hooks.next_signal()) {
      process->send_signal(signal);
      follower.note_signal_sent();
    }
    ending = process->wait(std::chrono::milliseconds(50));
  };
  try {
    if (program.folder.empty()) program.folder = fs::current_path(ignored);
    program.arguments = with_secrets_masked(program.arguments);
    hooks.on_batch({.run = RunInfo{program, launch.is_cold ? Start::cold : Start::new_process,
                                   std::string(version()), std::time(nullptr)}});
    follower.step(*process, ending);
    while (!ending) {
      wait_a_moment();
      follower.step(*process, ending);
    }
  } catch (const std::exception&) {
    while (!ending) wait_a_moment();
    throw;
  }
  relay.reset();
  return has_cache_grown(changes, started);
}

}  // namespace

bool trace_program(const Launch& launch, const TracingHooks& hooks) {
  PriceCheck prices;
  std::optional<Outcome> outcome;
  bool was_stopped = false;
  TracingHooks observed = hooks;
  observed.on_batch = [&](const Batch& batch) {
    hooks.on_batch(batch);
    prices.observe(batch);
    if (batch.outcome) outcome = batch.outcome;
    if (!batch.outcome || launch.program.is_calls_only) return;
    if (const Batch stored{{.timings = prices.take_stored()}}; !stored.timings.empty())
      hooks.on_batch(stored);
  };
  if (hooks.next_signal) {
    observed.next_signal = [&] {
      const int signal = hooks.next_signal();
      was_stopped = was_stopped || signal != 0;
      return signal;
    };
  }
  const auto should_stop = [&] {
    return hooks.next_signal ? observed.next_signal() != 0 || was_stopped : SignalRelay::has_seen_stop();
  };
  const std::optional<bool> has_filled_cache = follow_to_end(launch, observed);
  if (!outcome || outcome->error) return should_stop();
  outcome->has_filled_cache = has_filled_cache;
  Batch last{.outcome = outcome};
  if (!launch.program.is_calls_only) prices.measure(launch.is_cold, should_stop, last);
  hooks.on_batch(last);
  return should_stop();
}

}  // namespace cltare
