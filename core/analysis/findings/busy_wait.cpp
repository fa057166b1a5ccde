#include <fmt/core.h>

#include <algorithm>

#include "core/analysis/findings/rules.h"
#include "core/model/text.h"

namespace cltare::rules {
namespace {

struct Waiting {
  Nanos wall = 0;     ///< Of all iterations.
  Nanos blocked = 0;  ///< In calls that only wait for the device.
  Nanos burned = 0;   ///< CPU time that the rest of the thread's time can't account for.
};

Waiting waiting_of(const SteadyRun& run, DeviceIndex index) {
  const DeviceAnalysis& device = run.analysis.devices[index];
  Waiting total;
  auto part = device.call_parts.begin();
  for (const Step& step : run.analysis.steps) {
    const auto stint = std::ranges::find(step.stints, index, &Stint::device);
    if (!step.is_finished(Phase::iteration) || stint == step.stints.end()) continue;
    Nanos blocked = 0;
    for (; part != device.call_parts.end() && part->activity.span.begin < stint->span.end; ++part) {
      // A kernel that runs inside its enqueue call is work, not waiting.
      if (!part->is_blocked ||
          run.trace.name(device.log.calls[part->source].name) == "clEnqueueNDRangeKernel")
        continue;
      blocked += overlap(part->activity.span, stint->span).length();
    }
    total.wall += step.span.length();
    total.blocked += blocked;
    total.burned += std::clamp<Nanos>(stint->cpu_time - (stint->span.length() - blocked), 0, blocked);
  }
  return total;
}

}  // namespace

void busy_wait(const SteadyRun& run, Findings& findings) {
  const auto victim = std::ranges::find_if(run.plan.shares, &Share::uses_cores);
  if (victim == run.plan.shares.end()) return;
  const bool has_spare_core =
      run.plan.units_of(victim->device) < victim->device.compute_units && !overbooks_cores(run.plan);
  if (has_spare_core) return;
  for (DeviceIndex index = 0; index < run.plan.shares.size(); ++index) {
    const Waiting waiting = waiting_of(run, index);
    // Going to sleep and waking cost CPU time too, so short waits prove nothing.
    if (waiting.burned < run.over_all_iterations(200 * microsecond)) continue;
    if (fraction(waiting.burned, waiting.blocked) < 0.25 || fraction(waiting.burned, waiting.wall) < 0.05)
      continue;
    const std::uint32_t cores = std::max(victim->device.compute_units, 1U);
    findings.push_back({"busy-wait", Finding::Kind::steady, waiting.burned / cores,
                        fmt::format("The thread that waits for {} used at least {} of CPU time in {} of "
                                    "waiting ({}), on one of the {} that {} needs.",
                                    label(run.plan.shares[index].device), format_duration(waiting.burned),
                                    format_duration(waiting.blocked),
                                    format_percent(fraction(waiting.burned, waiting.blocked)),
                                    format_count(cores, "core"), label(victim->device)),
                        "Leave that thread a core of its own, or wait by polling the event's status with a "
                        "sleep in between.",
                        run.steady.window.span});
  }
}

}  // namespace cltare::rules
