// Compiling that is slow, hidden, or done again.
#include <map>
#include <set>

#include "core/analysis/findings/remedies.h"
#include "core/analysis/findings/rules.h"
#include "core/analysis/graph/launch_stalls.h"

namespace cltare::rules {
namespace {

constexpr Nanos least_rebuilding = millisecond;
constexpr Nanos least_slow_build = 250 * millisecond;
constexpr double least_building_share = 0.1;
constexpr std::int64_t least_kernel_repeats = 20;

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

/// With recompiles the remedy is one work size, which leaves each kernel's first compile. Otherwise it is a
/// cache.
Edit without_stalls(bool keeps_first) {
  return [keeps_first, launched = std::set<std::pair<NameId, std::uint32_t>>()](Step& step) mutable {
    if (step.command == nullptr || step.command->record->kind != CommandKind::kernel) return;
    const bool is_first =
        keeps_first && launched.emplace(step.command->record->name, step.command->record->build).second;
    if (step.command->compiled_at_launch() && !is_first) step.limit_overhead(0);
  };
}

/// A driver that is compiling can hold up the commands that were enqueued before, as PoCL does with its lock.
Edit not_held_up_by(Slices compiling) {
  return [compiling = std::move(compiling)](Step& step) {
    if (step.command == nullptr || step.command->held_up().length() < shortest_compile) return;
    Budget meanwhile;
    meanwhile.add(compiling, step.command->held_up(), Category::host);
    if (meanwhile[Category::compile] > 0) step.limit_overhead(0);
  };
}

/// Passes `visit` each call that made a program or compiled, and whether that repeated an earlier build.
void for_each_compiling_call(const AnalysedRun& run, const auto& visit) {
  std::set<std::pair<std::uint32_t, std::uint64_t>> built;
  for (const Call& call : run.analysis.timing.calls.all()) {
    const bool compiles =
        run.recording.function(call).category == Category::compile || finishes_binaries(run.recording, call);
    if (!compiles || call.result != 0) continue;
    const Build* build = run.recording.build(call);
    visit(call, build != nullptr && !built.emplace(run.recording.process_of(call), build->digest).second);
  }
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
    Finding& finding = findings.emplace_back(
        Finding{seen, std::min(cost, all_hidden), enqueue_to_result(longest), Finding::Kind::first_run,
                Blame(run.analysis).add(run.analysis.timing.enqueuer_of(longest)).sites()});
    if (run.recording.program() != nullptr) {
      finding.remedy = without_stalls(seen.recompiles > 0);
    } else {
      // The first result waits only for its slowest device.
      finding.saving = std::min(finding.cost, run.analysis.total.overall.inferred(Category::compile));
    }
  }
}

void repeated_build(const UsersCalls& run, Findings& findings) {
  if (run.recording.builds.size() < 2) return;
  std::vector<const Call*> repeats;
  Nanos cost = 0;
  Blame blame(run.analysis);
  for_each_compiling_call(run, [&](const Call& call, bool is_repeat) {
    if (!is_repeat) return;
    repeats.push_back(&call);
    cost = bounded_sum(cost, call.span().length());
    blame.add(&call, call.span().length());
  });
  if (cost < least_rebuilding) return;
  // With the builds go the calls that make and release their programs and kernels.
  const auto for_new_programs = [&recording = run.recording, from = repeats.front()->begin,
                                 until = repeats.back()->end](Step& step) {
    const FunctionInfo& function = recording.function(*step.record);
    const bool is_for_program =
        function.object == ObjectKind::program || function.object == ObjectKind::kernel;
    if (is_for_program && Interval{from, until}.contains(step.record->begin)) step.drop();
  };
  findings.push_back({evidence::RepeatedBuild{std::ssize(repeats)}, cost, repeats.front()->span(),
                      Finding::Kind::steady, blame.sites(), both(dropping(run, repeats), for_new_programs)});
}

void slow_build(const UsersCalls& run, Findings& findings) {
  const Recording& recording = run.recording;
  const Budget& total = run.analysis.total.overall;
  if (total[Category::compile] < least_slow_build) return;
  evidence::SlowBuild seen{
      .wall = total.wall(),
      .is_from_binaries = recording.has_called(ApiFunction::clCreateProgramWithBinary) &&
                          !recording.has_called(ApiFunction::clCreateProgramWithSource),
      .is_cached = recording.outcome ? recording.outcome->has_filled_cache : std::nullopt};
  std::vector<const Call*> calls;
  std::vector<Activity> building;
  Interval longest;
  Blame blame(run.analysis);
  for_each_compiling_call(run, [&](const Call& call, bool is_repeat) {
    const bool builds = recording.function(call).builds();
    if (is_repeat || (!builds && call.span().length() < shortest_compile)) return;
    seen.builds += builds ? 1 : 0;
    calls.push_back(&call);
    building.push_back({call.span(), Category::compile});
    if (call.span().length() > longest.length()) longest = call.span();
    blame.add(&call, call.span().length());
  });
  // Threads can build side by side.
  Budget all;
  Slices compiling = resolve(std::move(building));
  all.add(compiling, run.analysis.total.span, Category::host);
  const Nanos cost = all[Category::compile];
  if (cost < least_slow_build || fraction(cost, total.wall()) < least_building_share) return;
  seen.longest = longest.length();
  findings.push_back({seen, cost, longest, Finding::Kind::first_run, blame.sites(),
                      seen.is_from_binaries && seen.is_cached != true
                          ? nullptr
                          : both(dropping(run, calls), not_held_up_by(std::move(compiling)))});
}

void repeated_kernel(const UsersCalls& run, Findings& findings) {
  const auto& [recording, analysis] = static_cast<const AnalysedRun&>(run);
  if (std::ssize(recording.new_kernels) <= least_kernel_repeats) return;
  std::map<std::pair<ThreadId, NewKernel>, std::int64_t> times_made;
  struct Making {
    std::int64_t unreleased = 0;
    bool is_in_binding = false;  ///< Python has made one, and is yet to set its arguments.
    Nanos last_end = 0;
  };
  std::vector<Making> by_thread(recording.threads.size() + 1);
  evidence::RepeatedKernel seen;
  Finding finding;
  Blame blame(analysis);
  CallSet dropped(analysis.timing.calls);
  CallSet after_binding(analysis.timing.calls);
  for (const Call& call : analysis.timing.calls.all()) {
    Making& making = by_thread[recording.thread_slot(call.thread)];
    const FunctionInfo& function = recording.function(call);
    const NewKernel* made = recording.new_kernel(call);
    const bool is_repeat = made != nullptr && times_made[{call.thread, *made}]++ > 0;
    const bool is_release = function.id == ApiFunction::clReleaseKernel && making.unreleased > 0;
    const bool was_in_binding = making.is_in_binding;
    if (was_in_binding) {
      after_binding.add(call);
      finding.cost = bounded_sum(finding.cost, Interval{making.last_end, call.begin}.length());
      making.is_in_binding = function.category != Category::launch && call.stack == StackId{};
    }
    if (is_repeat) {
      ++seen.repeats;
      ++making.unreleased;
      making.is_in_binding = is_python(analysis.sites, analysis.sites.of(call));
      finding.place = hull(finding.place, call.span());
      blame.add(&call, call.span().length());
    }
    if (is_release) --making.unreleased;
    making.last_end = call.end;
    if (!is_repeat && !is_release && !(was_in_binding && making.is_in_binding)) continue;
    dropped.add(call);
    finding.cost = bounded_sum(finding.cost, call.span().length());
  }
  if (seen.repeats < least_kernel_repeats) return;
  seen.kernel = recording.name(std::ranges::max_element(times_made, {}, [](const auto& one) {
                                 return one.second;
                               })->first.second.name);
  finding.evidence = seen;
  finding.sites = blame.sites();
  finding.remedy =
      both(for_calls(dropped, &Step::drop), for_calls(after_binding, [](Step& step) { step.running = 0; }));
  findings.push_back(finding);
}

}  // namespace cltare::rules
