#include <fmt/core.h>

#include <algorithm>

#include "core/analysis/findings/rules.h"
#include "core/job/description.h"
#include "core/model/text.h"

namespace cltare::rules {
namespace {

/// Whether OpenBLAS chose kernels that use less than the processor has.
bool has_generic_kernels(const DeviceInfo& host) {
  constexpr auto before_avx =
      word_list("katmai", "coppermine", "northwood", "prescott", "banias", "atom", "core2", "penryn",
                "dunnington", "nehalem", "athlon", "opteron", "opteron_sse3", "barcelona", "nano", "bobcat");
  const std::string family = lower_case(host.driver_version);
  if (family == "generic" || family == "unknown") return true;
  return host.float_lanes >= 8 && std::ranges::find(before_avx, family) != before_avx.end();
}

}  // namespace

void slow_baseline(const SteadyRun& run, Findings& findings) {
  if (facts_of(run.plan).is_vector) return;  // Those are plain loops.
  for (DeviceIndex index = 0; index < run.plan.shares.size(); ++index) {
    const DeviceInfo& device = run.plan.shares[index].device;
    const Nanos cost = run.over_all_iterations(run.steady.window.devices[index][Category::compute]);
    if (device.type != DeviceType::host || !has_generic_kernels(device) || cost < 100 * microsecond) continue;
    findings.push_back(
        {"slow-baseline", Finding::Kind::steady, cost,
         fmt::format("OpenBLAS fell back to its generic {} kernels, which leave this processor's wider "
                     "vectors unused, so the host device's {} GFLOP/s is not a fair baseline.",
                     printable(device.driver_version),
                     format_number(compute_gflops(run.plan, run.analysis, index).value_or(0))),
         "Update OpenBLAS, or set OPENBLAS_CORETYPE to this processor's family, such as Haswell, SkylakeX or "
         "Zen.",
         run.steady.window.span});
  }
}

}  // namespace cltare::rules
