// The L1 norm of a. Each device reduces its part to one element of c, and those add up to the norm.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/workload/built_in.h"
#include "core/workload/kernel_building.h"
#include "kernels/sources.h"

namespace cltare::workloads {
namespace {

/// In the job's precision for speed, so only for blocks that are short enough to lose little.
template <class Real>
Real sum_of_block(std::span<const Real> values) {
  std::array<Real, 128 / sizeof(Real)> lanes{};
  std::size_t index = 0;
  for (; index + lanes.size() <= values.size(); index += lanes.size()) {
    for (std::size_t lane = 0; lane < lanes.size(); ++lane) lanes[lane] += std::abs(values[index + lane]);
  }
  for (std::size_t lane = 0; index + lane < values.size(); ++lane)
    lanes[lane] += std::abs(values[index + lane]);
  return std::reduce(lanes.begin(), lanes.end());
}

template <class Real>
void reduce_on_host(HostDevice& host, const Operands& operands) {
  const auto values = elements_of<Real>(operands.a);
  constexpr std::int64_t worth_waking_a_thread = 1 << 18;
  constexpr std::int64_t block = 4096;
  std::vector<long double> sums(host.threads());
  host.in_parallel(std::ssize(values), worth_waking_a_thread,
                   [&](std::int64_t first, std::int64_t end, std::size_t thread) {
                     long double sum = 0;
                     for (; first < end; first += block)
                       sum += sum_of_block(values.subspan(first, std::min(block, end - first)));
                     sums[thread] = sum;
                   });
  elements_of<Real>(operands.c)[0] = static_cast<Real>(std::reduce(sums.begin(), sums.end()));
}

template <class Real>
std::optional<std::string> fault_of_norm(const Operands& all, const Part& part) {
  // Compensated, so that the reference is good for a job in double too.
  double exact = 0;
  double lost = 0;
  for (const Real value : elements_of<Real>(all.a).subspan(part.first, part.rows)) {
    const double sum = exact + std::abs(value);
    lost += std::abs(value) - (sum - exact);
    exact = sum;
  }
  exact += lost;
  // The reductions here err by about one unit of roundoff.
  const double tolerance = 8 * std::numeric_limits<Real>::epsilon() * exact;
  const Real found = elements_of<Real>(all.c)[part.position];
  if (std::abs(found - exact) <= tolerance) return std::nullopt;
  return fmt::format("its sum is {} and should be {}.", found, static_cast<Real>(exact));
}

class Norm final : public BuiltInWorkload {
 public:
  [[nodiscard]] WorkloadFacts facts() const override { return {"norm", "norm", 1 << 20, true}; }
  [[nodiscard]] RowCost row_cost(const Plan& /*plan*/) const override { return {1, 1}; }

  [[nodiscard]] Layout layout(const Plan& /*plan*/, const Part& part) const override {
    return {{part.first, part.rows}, {}, {part.position, 1}};
  }

  /// One sum needs all of its part, and takes too little time to hide a copy.
  [[nodiscard]] std::vector<Chunk> chunks(const Plan& plan, std::int64_t rows) const override {
    return row_chunks(plan, rows, 1);
  }

  [[nodiscard]] Check make_check(const Plan& plan, const Operands& all,
                                 std::uint64_t /*seed*/) const override {
    return std::bind_front(plan.precision == Precision::f64 ? fault_of_norm<double> : fault_of_norm<float>,
                           all);
  }

  [[nodiscard]] std::function<void()> prepare(OpenclDevice& device, const Plan& plan, const Part& part,
                                              const JobData& /*data*/) const override {
    const std::int64_t rows = part.rows;
    const LineKernel line = build_line_kernel(device, kernels::norm, "norm", plan.precision);
    // Enough groups to keep each unit busy, and spans short enough that long sums lose little.
    constexpr std::int64_t least_span = 4096;
    const std::int64_t wanted_groups =
        16 * std::max<std::int64_t>(usable_units(device.info(), plan.cores), 1);
    const std::int64_t span =
        least_span * std::min<std::int64_t>(ceil_div(rows, least_span * wanted_groups), 64);
    const std::int64_t groups = ceil_div(rows, span);
    if (groups > 1) device.make_scratch(Array::partial_sums, groups * element_bytes(plan.precision));
    return [&device, line, rows, span, groups] {
      device.launch(*line.kernel, line.grid(groups),
                    {rows, span, Array::a, groups > 1 ? Array::partial_sums : Array::c});
      if (groups > 1)
        device.launch(*line.kernel, line.grid(1), {groups, groups, Array::partial_sums, Array::c});
    };
  }

  [[nodiscard]] HostRoutine prepare_on_host(HostDevice& host, const Plan& plan, std::int64_t /*rows*/,
                                            const Operands& operands) const override {
    const auto reduce = plan.precision == Precision::f64 ? reduce_on_host<double> : reduce_on_host<float>;
    return {"host_norm", [reduce, &host, &operands] { reduce(host, operands); }};
  }
};

}  // namespace

const BuiltInWorkload& norm() {
  static const Norm workload;
  return workload;
}

}  // namespace cltare::workloads
