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
std::vector<PlacedCommand> find_compiles(const ProfiledRun& run, evidence::LaunchTimeCompile& seen) {
  const Profile& analysis = run.analysis;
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
Nanos own_compile(const ProfiledRun& run, DeviceIndex device, const PlacedCommand& launch) {
  return budget_of(run.analysis.activities.devices[device], launch.stall()).inferred(Category::compile);
}

/// Which launches still compile, after a remedy.
enum class Compiles : std::uint8_t { none, first_of_each_build, first_of_each_kernel };

Edit without_stalls(Compiles left) {
  return [left, launched = std::set<std::pair<NameId, std::uint32_t>>()](Step& step) mutable {
    if (step.command == nullptr || step.command->record->kind != CommandKind::kernel) return;
    const Command& launch = *step.command->record;
    const bool is_first =
        left != Compiles::none &&
        launched.emplace(launch.name, left == Compiles::first_of_each_build ? launch.build : 0).second;
    if (step.command->compiled_at_launch() && !is_first) step.limit_overhead(0);
  };
}

/// A driver that is compiling can hold up the commands that were enqueued before, as PoCL does with its lock.
Edit not_held_up_by(Slices compiling) {
  return [compiling = std::move(compiling)](Step& step) {
    if (step.command == nullptr || step.command->held_up().length() < shortest_compile) return;
    if (budget_of(compiling, step.command->held_up())[Category::compile] > 0) step.limit_overhead(0);
  };
}

/// Passes `visit` each call that made a program or compiled, and whether that repeated an earlier build.
void for_each_compiling_call(const ProfiledRun& run, const auto& visit) {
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
void describe_stall(const ProfiledRun& run, const PlacedCommand& stalled, evidence::LaunchTimeCompile& seen) {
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

void launch_time_compile(const Whole<ProfiledRun>& run, Findings& findings) {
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
    // A job's sizes are cltare's own choice.
    const bool changes_size = seen.recompiles > 0 && run.recording.program() != nullptr;
    // Launches in several queues can stall at once, so their sum may exceed the device's time.
    findings.push_back({seen,
                        std::min(cost, all_hidden),
                        enqueue_to_result(longest),
                        {{changes_size ? Remedy::one_group_size : Remedy::keep_cache,
                          {without_stalls(changes_size ? Compiles::first_of_each_build : Compiles::none)}}},
                        Blame(run.analysis).add(longest.call).sites(),
                        Finding::Kind::first_run});
  }
}

/// With the builds go the calls that make and release their programs and kernels.
Finding for_needless_builds(const ProfiledRun& run, evidence::Any seen, Remedy remedy, const Calls& builds) {
  const Interval place{builds.front()->begin, builds.back()->end};
  const auto for_new_programs = [&recording = run.recording, place](Step& step) {
    const ObjectKind object = recording.function(*step.record).object;
    if ((object == ObjectKind::program || object == ObjectKind::kernel) && place.contains(step.record->begin))
      step.drop();
  };
  Finding finding{std::move(seen),
                  0,
                  builds.front()->span(),
                  {{remedy, {both(without_calls(run, builds), for_new_programs)}}}};
  Blame blame(run.analysis);
  for (const Call* build : builds) {
    finding.cost = bounded_sum(finding.cost, build->span().length());
    blame.add(build, build->span().length());
  }
  finding.sites = blame.sites();
  return finding;
}

/// The builds of each source that has changed its numbers at least twice. No cache can spare those.
std::vector<Calls> changing_builds(const ProfiledRun& run) {
  constexpr std::size_t least_builds = 3;
  if (std::ranges::count(run.recording.builds, NameId{}, &Build::text_after) ==
      std::ssize(run.recording.builds))
    return {};
  std::map<std::pair<std::uint32_t, std::uint64_t>, Calls> by_shape;
  for_each_compiling_call(run, [&](const Call& call, bool is_repeat) {
    const Build* build = run.recording.build(call);
    if (build != nullptr && !is_repeat)
      by_shape[{run.recording.process_of(call), build->shape}].push_back(&call);
  });
  std::vector<Calls> changing;
  for (auto& [shape, builds] : by_shape) {
    const auto differs = [&](const Call* call) { return run.recording.build(*call)->text_after != NameId{}; };
    if (builds.size() >= least_builds && std::ranges::any_of(builds, differs))
      changing.push_back(std::move(builds));
  }
  return changing;
}

void changing_source(const UsersCalls& run, Findings& findings) {
  const Recording& recording = run.recording;
  evidence::ChangingSource seen;
  Calls needless;
  for (const Calls& builds : changing_builds(run)) {
    needless.insert(needless.end(), builds.begin() + 1, builds.end());
    if (std::ssize(builds) <= seen.builds) continue;
    const Build& quoted = *recording.build(**std::ranges::max_element(
        builds, {}, [&](const Call* call) { return recording.build(*call)->text_after; }));
    seen = {std::ssize(builds), std::string(recording.name(quoted.text_before)),
            std::string(recording.name(quoted.text_after))};
  }
  if (needless.empty()) return;
  std::ranges::sort(needless);
  Finding finding = for_needless_builds(run, seen, Remedy::value_as_argument, needless);
  const Budget meanwhile =
      budget_of(run.analysis.activities.together(), {needless.front()->begin, needless.back()->end});
  finding.cost = bounded_sum(finding.cost, meanwhile.inferred(Category::compile));
  Rewrite& change = finding.proposals[0].change;
  change = change + Rewrite{without_stalls(Compiles::first_of_each_kernel)};
  findings.push_back(std::move(finding));
}

void repeated_build(const UsersCalls& run, Findings& findings) {
  if (run.recording.builds.size() < 2) return;
  Calls repeats;
  for_each_compiling_call(run, [&](const Call& call, bool is_repeat) {
    if (is_repeat) repeats.push_back(&call);
  });
  if (repeats.empty()) return;
  Finding finding =
      for_needless_builds(run, evidence::RepeatedBuild{std::ssize(repeats)}, Remedy::build_once, repeats);
  if (finding.cost >= least_rebuilding) findings.push_back(std::move(finding));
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
  Calls calls;
  std::vector<Activity> building;
  Interval longest;
  Blame blame(run.analysis);
  std::set<const Call*> changing;
  for (const Calls& builds : changing_builds(run)) changing.insert(builds.begin(), builds.end());
  for_each_compiling_call(run, [&](const Call& call, bool is_repeat) {
    const bool builds = recording.function(call).builds();
    if (is_repeat || changing.contains(&call) || (!builds && call.span().length() < shortest_compile)) return;
    seen.builds += builds ? 1 : 0;
    calls.push_back(&call);
    building.push_back({call.span(), Category::compile});
    if (call.span().length() > longest.length()) longest = call.span();
    blame.add(&call, call.span().length());
  });
  // Threads can build side by side.
  Slices compiling = resolve(std::move(building));
  const Nanos cost = budget_of(compiling, run.analysis.total.span)[Category::compile];
  if (cost < least_slow_build || fraction(cost, total.wall()) < least_building_share) return;
  seen.longest = longest.length();
  Proposal proposal{seen.is_cached == true || seen.is_from_binaries ? Remedy::keep_cache
                                                                    : Remedy::save_binary};
  if (!seen.is_from_binaries || seen.is_cached == true)
    proposal.change.timing = both(without_calls(run, calls), not_held_up_by(std::move(compiling)));
  findings.push_back({seen, cost, longest, {proposal}, blame.sites(), Finding::Kind::first_run});
}

void repeated_kernel(const UsersCalls& run, Findings& findings) {
  const auto& [recording, analysis] = static_cast<const ProfiledRun&>(run);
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
  finding.proposals = {{Remedy::kernel_once,
                        {both(for_calls(dropped, &Step::drop),
                              for_calls(after_binding, [](Step& step) { step.running = 0; }))}}};
  findings.push_back(finding);
}

}  // namespace

void check_compiling(const ProfiledRun& run, Findings& findings) {
  apply_rules(run, findings, launch_time_compile, repeated_build, changing_source, slow_build,
              repeated_kernel);
}

}  // namespace cltare::rules
