// What went wrong, which comes before any cost.
#include "core/analysis/findings/rules.h"
#include "core/model/result_code.h"

namespace cltare {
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

}  // namespace

const Call* first_failure(const AnalysedRun& run) {
  const Call* first_harmless = nullptr;
  for (const Call& call : run.analysis.timing.calls.all()) {
    if (call.result == 0) continue;
    if (!is_harmless_query(run.recording.function(call), call.result)) return &call;
    if (first_harmless == nullptr) first_harmless = &call;
  }
  return first_harmless;
}

void rules::unseen_work(const UsersCalls& run, Findings& findings) {
  evidence::UnseenWork seen{run.recording.gaps(), origin_of(run.analysis), run.recording.lost_records()};
  if (seen.gaps.empty()) return;
  std::ranges::stable_sort(seen.gaps, {}, &Gap::since);
  const Interval all = run.analysis.total.span;
  const Interval after{std::max(seen.gaps.front().since, all.begin), all.end};
  findings.push_back({seen, 0, after.empty() ? all : after, Finding::Kind::unseen_work});
}

void rules::failure(const AnalysedRun& run, Findings& findings) {
  const auto& [recording, analysis] = run;
  const Error* error = recording.error();
  if (error == nullptr || error->code == ErrorCode::interrupted || recording.program() != nullptr) return;
  const Interval place = analysis.regions.empty() ? Interval{} : analysis.regions.back().span;
  findings.push_back({evidence::RunFailure{*error}, 0, place, Finding::Kind::failure});
}

void rules::untrusted_timer(const AnalysedRun& run, Findings& findings) {
  for (DeviceIndex index = 0; index < run.analysis.timing.devices.size(); ++index) {
    const DeviceTiming& device = run.analysis.timing.devices[index];
    if (device.timer_fault.empty()) continue;
    findings.push_back({evidence::UntrustedTimer{index, device.timer_fault, device.timer == Timer::host}, 0,
                        run.analysis.total.span, Finding::Kind::untrusted_timer});
  }
}

void rules::failed_call(const UsersCalls& run, Findings& findings) {
  const Recording& recording = run.recording;
  std::vector<std::pair<evidence::FailedCall, const Call*>> kinds;
  for (const Call& call : run.analysis.timing.calls.all()) {
    const Command* command = run.analysis.timing.calls.command_of(call);
    const std::int32_t result = call.result == 0 && command != nullptr ? command->status : call.result;
    if (result == 0 || is_harmless_query(recording.function(call), result)) continue;
    const std::string_view function = recording.name(call.name);
    const std::string_view kernel = command != nullptr ? recording.name(command->name) : "";
    const auto known = std::ranges::find_if(kinds, [&](const auto& kind) {
      const evidence::FailedCall& one = kind.first;
      return one.function == function && one.kernel == kernel && one.result == result &&
             one.failed_in_command == (call.result == 0);
    });
    if (known != kinds.end()) {
      known->first.count += recording.count_of(call);
    } else if (kinds.size() < most_kinds_of_failure) {
      kinds.push_back(
          {{std::string(function), std::string(kernel), result, call.result == 0, recording.count_of(call)},
           &call});
    }
  }
  for (const auto& [seen, first] : kinds)
    findings.push_back(
        {seen, 0, first->span(), Finding::Kind::failure, Blame(run.analysis).add(first).sites()});
}

}  // namespace cltare
