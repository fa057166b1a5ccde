#include "core/inspection/device_limits.h"

#include "core/analysis/analysis.h"
#include "core/analysis/budgets/job_figures.h"
#include "core/io/clock.h"
#include "core/job/job_options.h"
#include "core/session/stored_runs.h"

namespace cltare {

DeviceLimits find_limits(const DeviceInfo& device, bool with_doubles, Session& session,
                         const std::function<bool()>& should_stop) {
  const auto measure = [&](const char* workload, std::uint64_t size, Precision precision, auto figure) {
    const std::string what = workload + std::string(word(precision));
    // A limit from a busy spell would later make slow kernels pass for finished ones.
    std::optional<Recording> run = load_stored_run(device, what, std::chrono::hours(1));
    const Nanos deadline = host_time() + 15 * second;
    if (!run && !should_stop()) {
      Plan plan = alone(job_of({.size = std::to_string(size),
                                .workload = workload,
                                .precision = std::string(word(precision)),
                                .transfer = "resident",
                                .repeat = "15"}),
                        device);
      plan.checks_profiling_cost = false;
      if (refusal_of(plan, {device})) return 0.0;
      run = session.record(plan, [&] { return should_stop() || host_time() > deadline; });
      if (run->complete()) store_run(device, what, *run);
    }
    if (!run || !run->complete() || run->job() == nullptr) return 0.0;
    const Analysis analysis = analyse(*run);
    if (!analysis.steady) return 0.0;
    // Other work only ever slows it, so the limit is that of the quickest iteration.
    const Spread& walls = analysis.steady->spread;
    return figure(*run->job(), *analysis.steady, 0).value_or(0) * fraction(walls.median, walls.low);
  };
  // The vectors must be far larger than any cache.
  const std::uint64_t length =
      std::min<std::uint64_t>(device.is_processor() ? 1 << 25 : 1 << 26, device.memory_bytes / 64);
  const std::uint64_t side = device.is_processor() ? (device.compute_units > 4 ? 2048 : 1024) : 4096;
  return {measure("vector-add", length, Precision::f32, compute_gbps),
          measure("gemm", side, Precision::f32, compute_gflops),
          with_doubles ? measure("gemm", side / 2, Precision::f64, compute_gflops) : 0};
}

}  // namespace cltare
