// Compiling that is hidden, or done again.
#include <set>

#include "core/analysis/findings/rules.h"

namespace cltare::rules {
namespace {

constexpr Nanos least_rebuilding = millisecond;

Interval enqueue_to_result(const PlacedCommand& launch) {
  return {launch.enqueue.begin, launch.at.end};
}

/// Counts the device's launches that compiled within a measured region, and gives the longest.
std::optional<PlacedCommand> count_compiles(const Analysis& analysis, bool reuses_kernels,
                                            evidence::LaunchTimeCompile& seen) {
  std::optional<PlacedCommand> longest;
  std::set<std::pair<NameId, std::uint32_t>> launched;
  for (const PlacedCommand& command : analysis.timing.devices[seen.device].commands) {
    if (command.record->kind != CommandKind::kernel) continue;
    const bool is_new_kernel = launched.emplace(command.record->name, command.record->build).second;
    if (!command.compiled_at_launch()) continue;
    const Region* region = region_at(analysis.regions, command.enqueue.begin);
    if (region == nullptr || !is_measured(region->phase)) continue;
    ++seen.compiles;
    if (!is_new_kernel || reuses_kernels) ++seen.recompiles;
    if (!longest || enqueue_to_result(command).length() > enqueue_to_result(*longest).length())
      longest = command;
  }
  return longest;
}

/// Adds the figures of the launch that stalled, beside those of later launches.
void describe_stall(const AnalysedRun& run, const PlacedCommand& stalled, evidence::LaunchTimeCompile& seen) {
  Budget budget;
  budget.add(run.analysis.activities.devices[seen.device], enqueue_to_result(stalled), Category::host);
  seen.kernel = run.recording.name(stalled.record->name);
  seen.time = budget.wall();
  seen.compute = budget[Category::compute];
  seen.compile = budget.inferred(Category::compile);
  std::vector<Nanos> later;
  for (const PlacedCommand& command : run.analysis.timing.devices[seen.device].commands) {
    const bool is_alike = command.record->name == stalled.record->name &&
                          command.record->work_size == stalled.record->work_size;
    // One that was enqueued meanwhile waited for the same compile.
    if (is_alike && command.enqueue.begin >= stalled.at.end)
      later.push_back(enqueue_to_result(command).length());
  }
  if (!later.empty()) seen.later_time = spread_of(std::move(later)).median;
}

}  // namespace

void launch_time_compile(const AnalysedRun& run, Findings& findings) {
  const Analysis& analysis = run.analysis;
  for (DeviceIndex device = 0; device < analysis.timing.devices.size(); ++device) {
    const Budget& total = analysis.total.devices[device];
    const Nanos cost = total.inferred(Category::compile);
    if (cost == 0) continue;
    // A warm run that built nothing uses kernels that an earlier run has launched.
    const bool reuses_kernels = run.recording.run->start == Start::warm && total[Category::compile] == cost;
    evidence::LaunchTimeCompile seen{device};
    const auto longest = count_compiles(analysis, reuses_kernels, seen);
    if (!longest) continue;
    describe_stall(run, *longest, seen);
    findings.push_back({seen, cost, enqueue_to_result(*longest), Finding::Kind::first_run});
  }
}

void repeated_build(const UsersCalls& run, Findings& findings) {
  std::set<std::pair<std::uint32_t, std::uint64_t>> built;
  evidence::RepeatedBuild seen;
  Nanos cost = 0;
  Interval first;
  for (const Call& call : run.recording.calls) {
    const Build* build = call.detail != DetailId{} ? run.recording.build(call) : nullptr;
    if (build == nullptr || built.emplace(run.recording.process_of(call), build->digest).second) continue;
    if (seen.repeats++ == 0) first = call.span();
    cost = bounded_sum(cost, call.span().length());
  }
  if (cost >= least_rebuilding) findings.push_back({seen, cost, first});
}

}  // namespace cltare::rules
