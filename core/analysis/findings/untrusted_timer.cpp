#include <fmt/core.h>

#include "core/analysis/findings/rules.h"
#include "core/model/text.h"

namespace cltare::rules {

void untrusted_timer(const Trace& trace, const Analysis& analysis, Findings& findings) {
  for (DeviceIndex device = 0; device < analysis.devices.size(); ++device) {
    const DeviceLog& log = analysis.devices[device].log;
    if (log.timer_fault.empty()) continue;
    findings.push_back(
        {"untrusted-timer", Finding::Kind::untrusted_timer, 0,
         fmt::format("The event times of {} are wrong: {}. {}", label(trace.plan().shares[device].device),
                     printable(log.timer_fault),
                     log.timer == Timer::host ? "The job was repeated with each command finished and timed "
                                                "by the host's clock, so each includes its launch."
                                              : "Its work is shown as wait."),
         "Time this device with the host's clock around clFinish, not with events, and look for a newer "
         "driver.",
         analysis.total.span});
  }
}

}  // namespace cltare::rules
