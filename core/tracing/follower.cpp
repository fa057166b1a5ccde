#include "core/tracing/follower.h"

#include <fmt/format.h>

#include <csignal>
#include <cstring>

#include "core/io/clock.h"
#include "core/model/text.h"
#include "core/sampling/other_process.h"
#include "core/system/installed_drivers.h"
#include "core/tracing/loaders.h"
#include "core/tracing/signal_relay.h"

namespace cltare {
namespace {

std::string describe_ending(const UserProcess::Ending& ending) {
  if (ending.signal == 0) return fmt::format("exited with status {}", ending.status);
  return fmt::format("was ended by signal {} ({})", ending.signal, strsignal(ending.signal));
}

}  // namespace

void Follower::sample(PerfRings rings) {
  sampler_.emplace(std::move(rings), symboliser_, watch_.drivers(), drain_.part(),
                   [&](std::span<const Location> locations) { return drain_.add_stack(locations); });
}

void Follower::step(UserProcess& process, const std::optional<UserProcess::Ending>& ending) {
  try {
    if (const std::string output = process.take_output(); !output.empty()) hooks_.on_output(output);
    if (!ending && !has_ended_) watch_.scan(process.id(), drain_.process_ids());
    send_batch(ending);
  } catch (const std::exception& failure) {
    sampler_.reset();
    drain_.abandon(failure, std::max(last_batch_, drain_.part().begin));
    if (ending) send_batch(ending);
  }
}

std::vector<Sample> Follower::take_samples(Nanos now, bool has_program_ended) {
  const Interval part = drain_.part();
  const bool is_last = has_program_ended || now >= part.end;
  const bool may_sample = !is_last && now >= part.begin && program_.stacks == Program::Stacks::on;
  const std::vector<SystemThread> threads =
      may_sample ? drain_.threads_in_own_code() : std::vector<SystemThread>{};
  std::vector<Sample> samples;
  if (!sampler_) {
    for (const SystemThread& one : threads) {
      if (const auto seen = watch_.has_seen_attach(static_cast<pid_t>(one.process))
                                ? sample_if_blocked(one, false)
                                : std::nullopt)
        samples.push_back({host_time(), 0, one.process, one.thread, {}, seen->state});
    }
    return samples;
  }
  if (may_sample) sampler_->sample_blocked(threads);
  const std::vector<CallSpan> calls = drain_.take_call_spans(now, is_last);
  samples = is_last ? sampler_->finish(calls, std::min(now, part.end), now < part.end)
                    : sampler_->advance(calls, now);
  lost_samples_ = sampler_->lost();
  if (is_last) sampler_.reset();
  return samples;
}

void Follower::send_batch(const std::optional<UserProcess::Ending>& ending) {
  const Nanos now = ending ? ending->time : host_time();
  std::vector<Sample> samples = take_samples(now, ending.has_value());
  // Until then the queues and threads that the program makes gather in the batch.
  if (now < drain_.part().begin && !ending) return;
  Batch batch = drain_.take_batch(now, ending.has_value());
  batch.samples = std::move(samples);
  batch.heartbeat->lost_samples = lost_samples_;
  const Interval part = drain_.part();
  if (!has_ended_) cpu_time_.end = read_clock(CLOCK_PROCESS_CPUTIME_ID);
  if (!has_begun_) cpu_time_.begin = cpu_time_.end;
  batch.heartbeat->tracer_cpu_time = cpu_time_.length();
  std::vector<Gap>& gaps = batch.heartbeat->gaps;
  std::ranges::copy(watch_.gaps(drain_.process_ids()), std::back_inserter(gaps));
  const bool ends = !has_ended_ && (ending || now >= part.end);
  if (!has_begun_) batch.marks.push_back({.time = std::min(part.begin, now), .phase = Phase::program});
  if (ends) batch.marks.push_back({.time = std::min(part.end, now), .phase = Phase::program, .is_end = true});
  if (ending || ends) conclude(batch, ending, now);
  // Calls that had begun in the part, and its commands, may still end.
  bool is_empty = batch.completions.empty();
  for_each_table([&](auto table) { is_empty = is_empty && (batch.*table).empty(); });
  if (has_ended_ && !ending && is_empty) return;
  for (Location& location : batch.locations) symboliser_.fill_in(location, program_.folder);
  hooks_.on_batch(batch);
  has_begun_ = true;
  has_ended_ = has_ended_ || ends;
  last_batch_ = now;
  if (ends && !ending && hooks_.on_recording_end) hooks_.on_recording_end();
}

void Follower::conclude(Batch& batch, const std::optional<UserProcess::Ending>& ending, Nanos now) const {
  const Interval part = drain_.part();
  const bool is_time_up =
      program_.records_for > 0 && now >= part.end && part.length() == program_.records_for;
  if (!ending) {
    if (is_time_up && drain_.has_seen_calls()) batch.outcome.emplace();
    return;
  }
  if (const auto name = !has_ended_ && !is_time_up ? left_running() : std::nullopt)
    batch.heartbeat->gaps.push_back({Gap::Cause::process_ran_on, now, *name});
  batch.outcome = outcome_of(*ending);
  // What ends the program after its time is up doesn't make the recording incomplete.
  if (is_time_up) batch.outcome->error.reset();
  if (!drain_.has_seen_calls()) batch.outcome->error = nothing_recorded(*ending);
}

/// Its name, which is empty if it is not known. One that ends with the program counts only if it still
/// enqueues something.
std::optional<std::string> Follower::left_running() const {
  for (int turn = 0; drain_.is_any_process_attached() || watch_.left_running(true); ++turn) {
    if (turn == 5) return watch_.left_running(true).value_or("");
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return drain_.take_batch(host_time(), false).commands.empty() ? std::nullopt
                                                                : std::optional<std::string>("");
}

Outcome Follower::outcome_of(const UserProcess::Ending& ending) const {
  Outcome outcome{.exit_status = ending.status};
  const int signal = ending.signal;
  if (signal == 0) return outcome;
  const bool is_stop = was_stopped_ || signal == SIGINT || signal == SIGTERM ||
                       ((signal == SIGHUP || signal == SIGQUIT) && SignalRelay::has_passed_on(signal));
  outcome.error = {is_stop ? ErrorCode::interrupted : ErrorCode::crash,
                   "The program " + describe_ending(ending) + "."};
  if (!is_stop && signal == SIGKILL && watch_.has_memory_run_out())
    outcome.error->code = ErrorCode::out_of_memory;
  return outcome;
}

std::string Follower::why_nothing_was_recorded(const UserProcess::Ending& ending) const {
  if (drain_.was_layer_loaded() && program_.is_recorded_in_part())
    return "It made none in the part of its run that --after and --for chose.";
  if (const auto name = watch_.left_running(false))
    return "It left " + in_quotes(*name) + " running. Trace a program that waits for its children.";
  if (const std::string& loader = watch_.loader_seen(); !loader.empty() && !supports_layers(loader))
    return "It chose the loader " + in_quotes(loader) +
           ", which ignores layers. Run `cltare trace` again with --loader and that path.";
  if (find_installed_drivers().libraries.empty())
    return "No OpenCL driver is installed, and without one the loader loads no layer. See `cltare devices`.";
  if (ending.status != 0)
    return "It has probably failed before its first call, and its own output may say why.";
  return "It may not use OpenCL, or may have ended first. The layer also can't reach a program that is "
         "linked statically with its loader, is setuid, is started with an emptied environment, as by sudo "
         "or env -i, or runs in a container that hides cltare's files.";
}

Error Follower::nothing_recorded(const UserProcess::Ending& ending) const {
  if (was_stopped_ && ending.signal != 0)
    return {ErrorCode::nothing_recorded, "No OpenCL call was recorded before the program was stopped."};
  return {ErrorCode::nothing_recorded, "No OpenCL call was recorded, and the program " +
                                           describe_ending(ending) + ". " + why_nothing_was_recorded(ending)};
}

}  // namespace cltare
