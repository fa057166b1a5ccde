// A processor that doesn't get to use all that it has.
#include "core/analysis/budgets/job_figures.h"
#include "core/analysis/findings/rules.h"
#include "core/model/text.h"
#include "core/workload/description.h"

namespace cltare::rules {
namespace {

constexpr Nanos least_baseline_compute = 100 * microsecond;
constexpr std::uint32_t floats_in_avx = 8;

/// Going to sleep and waking cost CPU time too, so less than this in an iteration proves nothing.
constexpr Nanos least_spinning = 200 * microsecond;
constexpr double least_share_of_blocked_time = 0.25;
constexpr double least_share_of_wall_time = 0.05;

/// Whether OpenBLAS chose kernels that use less than the processor has.
bool has_generic_kernels(const DeviceInfo& host) {
  constexpr auto before_avx =
      word_list("katmai", "coppermine", "northwood", "prescott", "banias", "atom", "core2", "penryn",
                "dunnington", "nehalem", "athlon", "opteron", "opteron_sse3", "barcelona", "nano", "bobcat");
  const std::string family = lower_case(host.driver_version);
  if (family == "generic" || family == "unknown") return true;
  return host.float_lanes >= floats_in_avx && std::ranges::find(before_avx, family) != before_avx.end();
}

/// For each region, how long the device's thread only waited for the device.
std::vector<Nanos> blocked_times(const ProfiledRun& run, DeviceIndex device) {
  const Profile& analysis = run.analysis;
  std::vector<Nanos> blocked(analysis.regions.size());
  analysis.activities.waits.for_each([&](const Item& part) {
    const Call& call = analysis.timing.calls.all()[part.source];
    const Region* region = region_at(analysis.regions, part.activity.span.begin);
    // A kernel that runs inside its enqueue call is work, not waiting.
    const bool is_launch = run.recording.function(call).id == ApiFunction::clEnqueueNDRangeKernel;
    if (region == nullptr || is_launch || run.recording.device_of(call.thread) != device) return;
    Nanos& sum = blocked[region - analysis.regions.data()];
    sum = std::min(sum + part.activity.span.length(), region->span.length());
  });
  return blocked;
}

constexpr Nanos least_spinning_of_program = 20 * millisecond;
/// No sleep is this short, so a thread that polls more often never sleeps.
constexpr Nanos shortest_sleep = 20 * microsecond;

struct Spinning {
  evidence::BusyWait seen;
  Blame blame;
  Interval place;
  Nanos wall = 0;  ///< Of what was looked at.
  Nanos least = least_spinning_of_program;

  [[nodiscard]] bool matters() const {
    // Polls this close together never sleep, however little of a core other threads leave them.
    const bool spins = seen.polls > 0 || fraction(seen.cpu_time, seen.blocked) >= least_share_of_blocked_time;
    return spins && seen.cpu_time >= least && fraction(seen.cpu_time, wall) >= least_share_of_wall_time;
  }

  void add(const Recording& recording, const Call& call, Interval waited, Nanos cpu_time) {
    if (seen.function.empty()) seen.function = recording.name(call.name);
    seen.blocked = bounded_sum(seen.blocked, waited.length());
    seen.cpu_time = bounded_sum(seen.cpu_time, cpu_time);
    if (cpu_time > 0) blame.add(&call, cpu_time);
    place = hull(place, waited);
  }
};

Spinning spinning_in_polls(const ProfiledRun& run) {
  Spinning found{{}, Blame(run.analysis), {}, run.analysis.total.overall.wall()};
  if (run.recording.pollings.empty()) return found;
  for (const Call& call : run.recording.calls) {
    const Polling* polling = run.recording.polling(call);
    if (polling == nullptr || run.recording.function(call).id != ApiFunction::clGetEventInfo) continue;
    const Interval waited{call.begin, polling->end};
    if (waited.length() >= polling->calls * shortest_sleep) continue;
    found.add(run.recording, call, waited, Interval{known_sleep(call), waited.length()}.length());
    found.seen.polls += polling->calls;
  }
  return found;
}

/// Most CPU drivers let a thread that waits help with the kernels, which is work.
bool may_compute_in_waits(const DeviceInfo& device) {
  return device.is_processor() && (!device.id.starts_with("pocl/") || device.compute_units < 2);
}

Spinning spinning_in_waits(const ProfiledRun& run) {
  const auto& [recording, analysis] = run;
  Spinning found{{}, Blame(analysis), {}, analysis.total.overall.wall()};
  if (recording.cpu_uses.empty() || std::ranges::any_of(recording.devices, may_compute_in_waits))
    return found;
  analysis.activities.waits.for_each([&](const Item& part) {
    const Call& call = analysis.timing.calls.all()[part.source];
    if (!recording.function(call).may_wait()) return;
    const CpuUse* use = recording.cpu_use(call);
    const Nanos length = call.span().length();
    const Nanos running = use != nullptr ? length / 100 * std::min<Nanos>(use->percent, 100) : 0;
    // The thread is taken to have run for all the time in which it was not blocked.
    found.add(recording, call, part.activity.span,
              Interval{length - part.activity.span.length(), running}.length());
  });
  return found;
}

void slow_baseline(const JobIterations& run, Findings& findings) {
  if (facts_of(run.plan).is_vector) return;  // Those don't use OpenBLAS.
  for (DeviceIndex device = 0; device < run.recording.devices.size(); ++device) {
    const DeviceInfo& info = run.recording.devices[device];
    const Nanos cost = run.over_all_iterations(run.steady.budgets.devices[device][Category::compute]);
    if (info.type != DeviceType::host || !has_generic_kernels(info) || cost < least_baseline_compute)
      continue;
    findings.push_back(
        {evidence::SlowBaseline{device, compute_gflops(run.plan, run.steady, device).value_or(0)},
         cost,
         run.steady.budgets.span,
         {{Remedy::update_blas}}});
  }
}

void shared_cores(const JobIterations& run, Findings& findings) {
  if (!overbooks_cores(run.plan)) return;
  evidence::SharedCores seen{.wall = run.steady.typical.overall.wall()};
  std::vector<Nanos> busy_times;
  for (DeviceIndex device = 0; device < run.plan.shares.size(); ++device) {
    if (!run.plan.shares[device].uses_cores()) continue;
    seen.devices.push_back(device);
    seen.cores = std::max<std::int64_t>(seen.cores, run.recording.devices[device].compute_units);
    busy_times.push_back(run.busy_time(device));
  }
  seen.quickest = std::ranges::min(seen.devices, {}, [&](DeviceIndex device) {
    return fraction(run.busy_time(device), run.plan.shares[device].rows);
  });
  // They begin together, so at least two are at work until the second-longest ends.
  std::ranges::sort(busy_times, std::greater{});
  seen.together = busy_times[1];
  findings.push_back(
      {seen, run.over_all_iterations(seen.together), run.steady.budgets.span, {{Remedy::one_device}}});
}

/// A job marks each thread's CPU time in each iteration.
Spinning spinning_in_iterations(const ProfiledRun& run, const Steady& steady, DeviceIndex device) {
  Spinning found{{device},
                 Blame(run.analysis),
                 steady.budgets.span,
                 0,
                 bounded_product(least_spinning, std::ssize(steady.walls))};
  const std::vector<Nanos> blocked = blocked_times(run, device);
  for (std::size_t index = 0; index < blocked.size(); ++index) {
    const Region& region = run.analysis.regions[index];
    const auto part = std::ranges::find(region.device_spans, device, &DeviceSpan::device);
    if (!region.is_finished(Phase::iteration) || part == region.device_spans.end()) continue;
    found.wall += region.span.length();
    found.seen.blocked += blocked[index];
    // The thread is taken to have run for all the time in which it was not blocked.
    found.seen.cpu_time +=
        std::clamp<Nanos>(part->cpu_time - (part->span.length() - blocked[index]), 0, blocked[index]);
  }
  return found;
}

/// A device that computes on the cores where the threads wait, and has none to spare.
DeviceIndex processor_in_need(const ProfiledRun& run) {
  const Plan* job = run.recording.job();
  for (DeviceIndex device = 0; device < run.recording.devices.size(); ++device) {
    const DeviceInfo& info = run.recording.devices[device];
    if (!info.is_processor() || run.analysis.total.devices[device][Category::compute] == 0) continue;
    if (job == nullptr) return device;
    if (job->shares[device].uses_cores())
      return usable_units(info, job->cores) < info.compute_units && !overbooks_cores(*job) ? no_device
                                                                                           : device;
  }
  return no_device;
}

void busy_wait(const ProfiledRun& run, Findings& findings) {
  const auto& [recording, analysis] = run;
  const DeviceIndex processor = processor_in_need(run);
  std::vector all{spinning_in_polls(run)};
  // A driver's own spinning is only worth a remedy if some device lacks that core.
  if (!all[0].matters() && processor != no_device) {
    all[0] = spinning_in_waits(run);
    for (DeviceIndex device = 0; analysis.steady && device < recording.devices.size(); ++device)
      all.push_back(spinning_in_iterations(run, *analysis.steady, device));
  }
  for (Spinning& found : all) {
    if (!found.matters()) continue;
    Nanos cost = 0;
    if (processor != no_device) {
      found.seen.processor = processor;
      found.seen.cores = std::max(recording.devices[processor].compute_units, 1U);
      cost = std::min(found.seen.cpu_time, analysis.total.devices[processor][Category::compute]) /
             found.seen.cores;
    }
    findings.push_back({found.seen,
                        cost,
                        found.place,
                        {{found.seen.polls > 0 ? Remedy::stop_polling : Remedy::spare_core}},
                        found.blame.sites()});
  }
}

}  // namespace

void check_cores(const ProfiledRun& run, Findings& findings) {
  apply_rules(run, findings, slow_baseline, shared_cores, busy_wait);
}

}  // namespace cltare::rules
