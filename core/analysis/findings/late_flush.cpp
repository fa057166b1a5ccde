#include <fmt/core.h>

#include "core/analysis/findings/rules.h"
#include "core/model/text.h"

namespace cltare::rules {

void late_flush(const ProgramRun& run, Findings& findings) {
  for (DeviceIndex device = 0; device < run.analysis.devices.size(); ++device) {
    std::vector<Activity> delays;
    Interval longest;
    for (const Interval& delay : run.analysis.devices[device].log.unflushed) {
      delays.push_back({delay, Category::launch});
      if (delay.length() > longest.length()) longest = delay;
    }
    Budget delayed;
    delayed.add(resolve(delays), run.analysis.total.span, Category::host);
    const Nanos cost = delayed[Category::launch];
    if (cost < 5 * millisecond) continue;
    findings.push_back(
        {"late-flush", Finding::Kind::steady, cost,
         fmt::format("{} stood idle for {} while {} lay in a queue that nothing had flushed. The longest "
                     "delay was {}.",
                     label(run.trace.plan().shares[device].device), format_duration(cost),
                     format_count(std::ssize(delays), "command"), format_duration(longest.length())),
         "Call clFlush after enqueueing, before the host turns to other work, so that the two overlap.",
         longest});
  }
}

}  // namespace cltare::rules
