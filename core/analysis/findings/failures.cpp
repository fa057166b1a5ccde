// What went wrong, which comes before any cost.
#include "core/analysis/findings/rules.h"
#include "core/model/result_code.h"

namespace cltare::rules {
namespace {

/// A program that fails in more ways than this needs a debugger, not a longer list.
constexpr std::size_t most_kinds_of_failure = 8;

/// Whether the failed call only asked if something is there, as programs do on purpose.
bool is_harmless_query(const FunctionInfo& function, std::int32_t result) {
  using enum ResultCode;
  const auto is_any = [&](auto... codes) { return (... || (ResultCode{result} == codes)); };
  if (function.id == ApiFunction::clGetPlatformIDs) return !is_any(invalid_value);
  if (function.id == ApiFunction::clGetDeviceIDs || function.id == ApiFunction::clCreateContextFromType)
    return is_any(device_not_found, invalid_device_type, invalid_platform);
  return function.role == FunctionRole::query &&
         is_any(invalid_value, invalid_operation, kernel_arg_info_not_available, invalid_platform);
}

void unseen_work(const UsersCalls& run, Findings& findings) {
  evidence::UnseenWork seen{{run.recording.gaps().begin(), run.recording.gaps().end()},
                            origin_of(run.analysis),
                            run.recording.lost_records()};
  if (seen.gaps.empty()) return;
  std::ranges::stable_sort(seen.gaps, {}, &Gap::since);
  const Interval all = run.analysis.total.span;
  const Interval after{std::max(seen.gaps.front().since, all.begin), all.end};
  findings.push_back(
      {seen, 0, after.empty() ? all : after, {{Remedy::trace_all}}, {}, Finding::Kind::unseen_work});
}

void failure(const ProfiledRun& run, Findings& findings) {
  const auto& [recording, analysis] = run;
  const Error* error = recording.error();
  if (error == nullptr || error->code == ErrorCode::interrupted || recording.program() != nullptr) return;
  const Interval place = analysis.regions.empty() ? Interval{} : analysis.regions.back().span;
  findings.push_back({evidence::RunFailure{*error}, 0, place, {{Remedy::debug}}, {}, Finding::Kind::failure});
}

void untrusted_timer(const ProfiledRun& run, Findings& findings) {
  for (DeviceIndex index = 0; index < run.analysis.timing.devices.size(); ++index) {
    const DeviceTiming& device = run.analysis.timing.devices[index];
    if (device.timer_fault.empty()) continue;
    findings.push_back({evidence::UntrustedTimer{index, device.timer_fault, device.timer == Timer::host},
                        0,
                        run.analysis.total.span,
                        {{Remedy::use_clock}},
                        {},
                        Finding::Kind::untrusted_timer});
  }
}

/// The kind of object that the program lacks, or has in a useless state, after that call has failed.
ObjectKind spoilt_by(const FunctionInfo& function) {
  if (function.role == FunctionRole::make) return function.object;
  if (function.builds()) return ObjectKind::program;
  if (function.role == FunctionRole::enqueue) return ObjectKind::event;
  return function.id == ApiFunction::clSetKernelArg ? ObjectKind::kernel : ObjectKind::none;
}

/// The kinds of object that a result complains of.
std::vector<ObjectKind> suspects_for(ResultCode result) {
  using enum ResultCode;
  switch (result) {
    case invalid_context: return {ObjectKind::context};
    case invalid_command_queue: return {ObjectKind::queue};
    case invalid_program:
    case invalid_program_executable: return {ObjectKind::program};
    case invalid_kernel: return {ObjectKind::kernel};
    case invalid_kernel_args: return {ObjectKind::kernel, ObjectKind::memory};
    case invalid_mem_object: return {ObjectKind::memory};
    case invalid_sampler: return {ObjectKind::sampler};
    case invalid_event:
    case invalid_event_wait_list:
    case exec_status_error_for_events_in_wait_list: return {ObjectKind::event};
    default: return {};
  }
}

/// Tells the failures that are causes from those that follow from one.
class FailureList {
 public:
  void add(const Recording& recording, const Call& call, evidence::FailedCall seen) {
    const std::uint32_t process = recording.process_of(call);
    const auto same = std::ranges::find_if(causes, [&](const auto& cause) {
      const evidence::FailedCall& one = cause.first;
      return one.function == seen.function && one.kernel == seen.kernel && one.result == seen.result &&
             one.failed_in_command == seen.failed_in_command;
    });
    const std::optional<std::size_t> earlier =
        same == causes.end() ? cause_of(process, seen.result) : std::nullopt;
    const std::size_t cause = earlier.value_or(same - causes.begin());
    if (cause == most_kinds_of_failure) return;
    if (earlier) {
      evidence::FailedCall& first = causes[cause].first;
      first.follower_count += seen.count;
      if (std::ranges::count(first.followers, seen.function) == 0) first.followers.push_back(seen.function);
    } else if (same != causes.end()) {
      same->first.count += seen.count;
    } else {
      causes.emplace_back(seen, &call);
    }
    spoilt_[{process, spoilt_by(recording.function(call))}] = cause;
    // After a kernel has faulted, a driver refuses everything.
    if (seen.failed_in_command || ResultCode{seen.result} == ResultCode::out_of_resources)
      fatal_.emplace(process, cause);
  }

  std::vector<std::pair<evidence::FailedCall, const Call*>> causes;

 private:
  [[nodiscard]] std::optional<std::size_t> cause_of(std::uint32_t process, std::int32_t result) const {
    for (const ObjectKind kind : suspects_for(ResultCode{result})) {
      if (const auto cause = spoilt_.find({process, kind}); cause != spoilt_.end()) return cause->second;
    }
    const auto fatal = fatal_.find(process);
    return fatal != fatal_.end() ? std::optional(fatal->second) : std::nullopt;
  }

  std::map<std::pair<std::uint32_t, ObjectKind>, std::size_t> spoilt_;
  std::map<std::uint32_t, std::size_t> fatal_;
};

void failed_call(const UsersCalls& run, Findings& findings) {
  const Recording& recording = run.recording;
  FailureList failures;
  for (const Call& call : run.analysis.timing.calls.all()) {
    const Command* command = run.analysis.timing.calls.command_of(call);
    const std::int32_t result = call.result == 0 && command != nullptr ? command->status : call.result;
    if (result == 0 || is_harmless_query(recording.function(call), result)) continue;
    failures.add(recording, call,
                 {std::string(recording.name(call.name)),
                  std::string(command != nullptr ? recording.name(command->name) : ""), result,
                  call.result == 0, recording.count_of(call)});
  }
  for (const auto& [seen, first] : failures.causes)
    findings.push_back({seen,
                        0,
                        first->span(),
                        {{Remedy::check_result}},
                        Blame(run.analysis).add(first).sites(),
                        Finding::Kind::failure});
}

}  // namespace

void check_failures(const ProfiledRun& run, Findings& findings) {
  apply_rules(run, findings, unseen_work, failure, untrusted_timer, failed_call);
}

}  // namespace cltare::rules

const cltare::Call* cltare::first_failure(const ProfiledRun& run) {
  const Call* first_harmless = nullptr;
  for (const Call& call : run.analysis.timing.calls.all()) {
    if (call.result == 0) continue;
    if (!rules::is_harmless_query(run.recording.function(call), call.result)) return &call;
    if (first_harmless == nullptr) first_harmless = &call;
  }
  return first_harmless;
}
