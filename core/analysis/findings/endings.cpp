// Why a signal ended a traced program.
#include <csignal>
#include <set>

#include "core/analysis/findings/rules.h"

namespace cltare::rules {
namespace {

using evidence::ProgramFailure;
using Cause = ProgramFailure::Cause;

/// A program that is stopped sooner may have been just about to set its event.
constexpr Nanos shortest_deadlock = 500 * millisecond;
constexpr std::size_t most_suspected_kernels = 3;

bool is_fault(int signal) {
  return std::ranges::count(std::array{SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGSYS}, signal) >
         0;
}

bool is_unfinished(const ProfiledRun& run, const Call& call) {
  const Command* command = run.analysis.timing.calls.enqueued_by(call);
  return command != nullptr && command->ended_by == 0;
}

/// The kernels that a CPU device may have been running, oldest first. A `process` of 0 stands for any.
std::vector<std::string> unfinished_cpu_kernels(const ProfiledRun& run, std::uint32_t process) {
  const Recording& recording = run.recording;
  std::vector<std::string> names;
  std::set<NameId> named;
  for (const Call& call : recording.calls) {
    const DeviceIndex device = recording.device_of(call.queue);
    if (device == no_device || recording.devices[device].type != DeviceType::cpu ||
        !is_unfinished(run, call) || (process != 0 && recording.process_of(call) != process))
      continue;
    const Command& command = *run.analysis.timing.calls.command_of(call);
    if (command.kind == CommandKind::kernel && named.insert(command.name).second)
      names.emplace_back(recording.name(command.name));
  }
  return names;
}

/// The first unfinished command that waits for a user event which was never set. Those have ids, but no
/// records.
const Command* command_behind_unset_event(const ProfiledRun& run) {
  const Timing& timing = run.analysis.timing;
  std::set<CommandId> set_events;
  for (const Call& call : timing.signals) set_events.insert(call.command);
  for (const auto& [waiter, awaited] : run.recording.dependencies) {
    const Command* command = timing.calls.command(waiter);
    if (command != nullptr && command->ended_by == 0 && awaited != CommandId{} &&
        timing.calls.command(awaited) == nullptr && !set_events.contains(awaited))
      return command;
  }
  return nullptr;
}

/// Gives the call that it was blocked in, or null if there was no deadlock.
const Call* find_deadlock(const ProfiledRun& run, ProgramFailure& seen) {
  const Recording& recording = run.recording;
  if (!is_fully_recorded(recording)) return nullptr;
  const auto makes_event = [&](const Call& call) {
    return call.result == 0 && recording.function(call).id == ApiFunction::clCreateUserEvent;
  };
  if (std::ranges::count_if(recording.calls, makes_event) <= std::ssize(run.analysis.timing.signals))
    return nullptr;
  const Command* stuck = command_behind_unset_event(run);
  // A call's own list of events is recorded only when it returns. With nothing running, it can wait for no
  // other.
  const bool is_idle =
      std::ranges::none_of(recording.calls, [&](const Call& call) { return is_unfinished(run, call); });
  for (const Call& call : recording.open_calls()) {
    const FunctionRole role = recording.function(call).role;
    const bool is_behind = stuck != nullptr && (role == FunctionRole::wait || call.queue == stuck->queue);
    const bool may_await_event = is_idle && (role == FunctionRole::wait || role == FunctionRole::enqueue);
    if (call.span().length() < shortest_deadlock || !(is_behind || may_await_event)) continue;
    seen.cause = Cause::deadlock;
    seen.blocked = call.span().length();
    seen.is_inferred = !is_behind;
    if (is_behind) seen.kernels = {command_name(recording, *stuck)};
    return &call;
  }
  return nullptr;
}

/// Whether the crash was in cltare's own work. If so, it fills in `seen`. `crash` may be null.
bool is_in_layer(const Recording& recording, const Crash* crash, ProgramFailure& seen) {
  if (!recording.heartbeat || (crash == nullptr && recording.heartbeat->crash)) return false;
  seen.layer_work = recording.heartbeat->layer_work;
  if (seen.layer_work == LayerWork::none && (crash == nullptr || !crash->module.starts_with("libcltare-")))
    return false;
  seen.cause = Cause::layer;
  seen.is_inferred = crash == nullptr;
  if (crash != nullptr && crash->module != "?") seen.module = crash->module;
  return true;
}

/// Gives the call that it crashed in, or null.
const Call* locate_crash(const ProfiledRun& run, const Crash& crash, ProgramFailure& seen) {
  const ThreadId thread = run.recording.heartbeat->crashed_thread;
  const std::span open = run.recording.open_calls();
  const auto call = std::ranges::find(open, thread, &Call::thread);
  seen.module = crash.module == "?" ? "" : crash.module;
  seen.kernels = unfinished_cpu_kernels(run, crash.process);
  // A driver's thread can crash in a kernel before its launch has returned, and so before that has a record.
  for (const NewKernel& made : run.recording.new_kernels) {
    const std::string name(run.recording.name(made.name));
    if (thread == ThreadId{} && name + ".so" == crash.module) seen.kernels = {name};
  }
  // PoCL puts each kernel into a library of its name. Other drivers run theirs from memory without a file.
  if (const auto named =
          std::ranges::find(seen.kernels, crash.module, [](const std::string& name) { return name + ".so"; });
      named != seen.kernels.end()) {
    seen.cause = Cause::kernel;
    seen.kernels = {*named};
    return nullptr;
  }
  const bool is_in_own_code = thread != ThreadId{} && call == open.end();
  if (crash.module.empty() && !seen.kernels.empty() && !is_in_own_code) {
    seen.cause = Cause::kernel;
    seen.is_inferred = true;
    return nullptr;
  }
  // A thread that has made no call may be the driver's, unless it was running the program's own file.
  const std::vector<std::string>& words = run.recording.program()->arguments;
  const bool is_in_own_file = !words.empty() && ("/" + words.front()).ends_with("/" + crash.module);
  if (call == open.end() && !is_in_own_code && !is_in_own_file) return nullptr;
  seen.cause = call != open.end() ? Cause::call : Cause::own_code;
  seen.kernels.clear();
  return call != open.end() ? &*call : nullptr;
}

/// For a program that handles such signals itself, or a file from 0.1.0. Only what is left can be told.
const Call* guess_at_crash(const ProfiledRun& run, ProgramFailure& seen) {
  const std::span open = run.recording.open_calls();
  seen.kernels = unfinished_cpu_kernels(run, 0);
  seen.is_inferred = true;
  if (!seen.kernels.empty()) return nullptr;
  if (open.empty()) seen.cause = Cause::own_code;
  if (open.size() != 1 || is_wait(run.recording.function(open.front()), open.front())) return nullptr;
  seen.cause = Cause::call;
  return &open.front();
}

void program_failure(const UsersCalls& run, Findings& findings) {
  const Recording& recording = run.recording;
  if (!recording.outcome) return;
  const Error* error = recording.error();
  const Crash* crash =
      recording.heartbeat && recording.heartbeat->crash ? &*recording.heartbeat->crash : nullptr;
  if (error == nullptr ? crash == nullptr : recording.outcome->is_empty()) return;
  ProgramFailure seen{
      .code = error != nullptr ? error->code : ErrorCode::crash,
      .signal = error != nullptr ? recording.outcome->exit_status.value_or(0) & 127 : crash->signal,
      .is_child = error == nullptr};
  if (crash != nullptr && crash->signal != seen.signal) crash = nullptr;
  const Call* call = nullptr;
  if (seen.code == ErrorCode::out_of_memory ||
      (crash != nullptr && crash->lacked_memory && !crash->was_sent)) {
    seen.cause = Cause::out_of_memory;
    seen.is_inferred = true;
  } else if (!is_fault(seen.signal) || (crash != nullptr && crash->was_sent)) {
    seen.cause = Cause::outside;
    call = find_deadlock(run, seen);
    if (call == nullptr && seen.code == ErrorCode::interrupted) return;
  } else if (!is_in_layer(recording, crash, seen)) {
    call = crash != nullptr ? locate_crash(run, *crash, seen) : guess_at_crash(run, seen);
  }
  if (call != nullptr) seen.call = recording.name(call->name);
  seen.kernels.resize(std::min(seen.kernels.size(), most_suspected_kernels));
  findings.push_back({seen,
                      0,
                      call != nullptr ? call->span() : run.analysis.total.span,
                      {{Remedy::debug}},
                      Blame(run.analysis).add(call).sites(),
                      Finding::Kind::failure});
}

}  // namespace

void check_endings(const ProfiledRun& run, Findings& findings) {
  apply_rules(run, findings, program_failure);
}

}  // namespace cltare::rules
