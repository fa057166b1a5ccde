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
std::vector<Nanos> blocked_times(const AnalysedRun& run, DeviceIndex device) {
  const Analysis& analysis = run.analysis;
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

}  // namespace

void slow_baseline(const JobIterations& run, Findings& findings) {
  if (facts_of(run.plan).is_vector) return;  // Those are plain loops.
  for (DeviceIndex device = 0; device < run.recording.devices.size(); ++device) {
    const DeviceInfo& info = run.recording.devices[device];
    const Nanos cost = run.over_all_iterations(run.steady.budgets.devices[device][Category::compute]);
    if (info.type != DeviceType::host || !has_generic_kernels(info) || cost < least_baseline_compute)
      continue;
    findings.push_back(
        {evidence::SlowBaseline{device, compute_gflops(run.plan, run.steady, device).value_or(0)}, cost,
         run.steady.budgets.span});
  }
}

void shared_cores(const JobIterations& run, Findings& findings) {
  if (!overbooks_cores(run.plan)) return;
  evidence::SharedCores seen{.wall = run.steady.spread.median};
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
  findings.push_back({seen, run.over_all_iterations(seen.together), run.steady.budgets.span});
}

void busy_wait(const JobIterations& run, Findings& findings) {
  const auto processor = std::ranges::find_if(run.plan.shares, &Share::uses_cores);
  if (processor == run.plan.shares.end()) return;
  const std::uint32_t cores = processor->device.compute_units;
  const bool has_spare_core =
      usable_units(processor->device, run.plan.cores) < cores && !overbooks_cores(run.plan);
  if (has_spare_core) return;
  for (DeviceIndex device = 0; device < run.plan.shares.size(); ++device) {
    evidence::BusyWait seen{device, static_cast<DeviceIndex>(processor - run.plan.shares.begin()),
                            std::max(cores, 1U)};
    const std::vector<Nanos> blocked = blocked_times(run, device);
    Nanos wall = 0;
    for (std::size_t index = 0; index < blocked.size(); ++index) {
      const Region& region = run.analysis.regions[index];
      const auto part = std::ranges::find(region.device_spans, device, &DeviceSpan::device);
      if (!region.is_finished(Phase::iteration) || part == region.device_spans.end()) continue;
      wall += region.span.length();
      seen.blocked += blocked[index];
      // The thread is taken to have run for all the time in which it was not blocked.
      seen.cpu_time +=
          std::clamp<Nanos>(part->cpu_time - (part->span.length() - blocked[index]), 0, blocked[index]);
    }
    if (seen.cpu_time >= run.over_all_iterations(least_spinning) &&
        fraction(seen.cpu_time, seen.blocked) >= least_share_of_blocked_time &&
        fraction(seen.cpu_time, wall) >= least_share_of_wall_time) {
      findings.push_back({seen, seen.cpu_time / seen.cores, run.steady.budgets.span});
    }
  }
}

}  // namespace cltare::rules
