// Compiling that is hidden, or done again.
#include <map>
#include <set>

#include "core/analysis/findings/rules.h"

namespace cltare::rules {
namespace {

constexpr Nanos least_rebuilding = millisecond;

Interval enqueue_to_result(const PlacedCommand& launch) {
  return {launch.enqueue.begin, launch.at.end};
}

/// The device's launches that compiled within a measured region. It counts them too.
std::vector<PlacedCommand> find_compiles(const AnalysedRun& run, evidence::LaunchTimeCompile& seen) {
  const Analysis& analysis = run.analysis;
  const Budget& total = analysis.total.devices[seen.device];
  // A warm run that built nothing uses kernels that an earlier run has launched.
  const bool reuses_kernels = run.recording.run->start == Start::warm &&
                              total[Category::compile] == total.inferred(Category::compile);
  std::vector<PlacedCommand> stalled;
  std::set<std::pair<NameId, std::uint32_t>> launched;
  for (const PlacedCommand& command : analysis.timing.devices[seen.device].commands) {
    if (command.record->kind != CommandKind::kernel) continue;
    const bool is_new_kernel = launched.emplace(command.record->name, command.record->build).second;
    if (!command.compiled_at_launch()) continue;
    const Region* region = region_at(analysis.regions, command.enqueue.begin);
    if (region == nullptr || !is_measured(region->phase)) continue;
    ++seen.compiles;
    if (!is_new_kernel || reuses_kernels) ++seen.recompiles;
    stalled.push_back(command);
  }
  return stalled;
}

/// The part of the launch's stall in which the device did nothing else.
Nanos own_compile(const AnalysedRun& run, DeviceIndex device, const PlacedCommand& launch) {
  Budget budget;
  budget.add(run.analysis.activities.devices[device], launch.stall(), Category::host);
  return budget.inferred(Category::compile);
}

/// Adds the figures of the launch that stalled, beside those of later launches.
void describe_stall(const AnalysedRun& run, const PlacedCommand& stalled, evidence::LaunchTimeCompile& seen) {
  seen.kernel = run.recording.name(stalled.record->name);
  seen.time = enqueue_to_result(stalled).length();
  seen.compute = stalled.running().length();
  seen.compile = own_compile(run, seen.device, stalled);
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

void launch_time_compile(const Whole<AnalysedRun>& run, Findings& findings) {
  constexpr std::size_t most_others = 3;
  for (DeviceIndex device = 0; device < run.analysis.timing.devices.size(); ++device) {
    const Nanos all_hidden = run.analysis.total.devices[device].inferred(Category::compile);
    if (all_hidden == 0) continue;
    evidence::LaunchTimeCompile seen{device};
    const std::vector<PlacedCommand> stalled = find_compiles(run, seen);
    const auto compile_of = [&](const PlacedCommand& launch) { return own_compile(run, device, launch); };
    std::map<NameId, Nanos> by_kernel;
    Nanos cost = 0;
    for (const PlacedCommand& launch : stalled) {
      by_kernel[launch.record->name] = bounded_sum(by_kernel[launch.record->name], compile_of(launch));
      cost = bounded_sum(cost, compile_of(launch));
    }
    if (cost == 0) continue;
    const PlacedCommand longest = std::ranges::max(stalled, {}, compile_of);
    describe_stall(run, longest, seen);
    by_kernel.erase(longest.record->name);
    for (const auto& [name, time] : by_kernel) seen.others.emplace_back(run.recording.name(name), time);
    std::ranges::stable_sort(seen.others, std::greater{}, [](const auto& other) { return other.second; });
    seen.others.resize(std::min(seen.others.size(), most_others));
    // Launches in several queues can stall at once.
    findings.push_back({seen, std::min(cost, all_hidden), enqueue_to_result(longest),
                        Finding::Kind::first_run,
                        Blame(run.analysis).add(run.analysis.timing.enqueuer_of(longest)).sites()});
  }
}

void repeated_build(const UsersCalls& run, Findings& findings) {
  std::set<std::pair<std::uint32_t, std::uint64_t>> built;
  evidence::RepeatedBuild seen;
  Nanos cost = 0;
  Interval first;
  Blame blame(run.analysis);
  for (const Call& call : run.recording.calls) {
    const Build* build = call.detail != DetailId{} ? run.recording.build(call) : nullptr;
    if (build == nullptr || call.result != 0 ||
        built.emplace(run.recording.process_of(call), build->digest).second)
      continue;
    if (seen.repeats++ == 0) first = call.span();
    cost = bounded_sum(cost, call.span().length());
    blame.add(&call, call.span().length());
  }
  if (cost >= least_rebuilding) findings.push_back({seen, cost, first, Finding::Kind::steady, blame.sites()});
}

}  // namespace cltare::rules
