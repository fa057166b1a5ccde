// c = a + b.
#include <fmt/format.h>

#include "core/workload/built_in.h"
#include "core/workload/kernel_building.h"
#include "kernels/sources.h"

namespace cltare::workloads {
namespace {

template <class Real>
void add_on_host(HostDevice& host, const Operands& operands) {
  const auto a = elements_of<Real>(operands.a);
  const auto b = elements_of<Real>(operands.b);
  const auto c = elements_of<Real>(operands.c);
  constexpr std::int64_t worth_waking_a_thread = 1 << 17;
  host.in_parallel(std::ssize(c), worth_waking_a_thread,
                   [&](std::int64_t first, std::int64_t end, std::size_t) {
                     for (std::int64_t index = first; index < end; ++index) c[index] = a[index] + b[index];
                   });
}

/// OpenCL rounds a sum just as the host does, so there is no tolerance.
template <class Real>
std::optional<std::string> fault_of_sums(const Operands& all, const Part& part) {
  const auto a = elements_of<Real>(all.a);
  const auto b = elements_of<Real>(all.b);
  const auto c = elements_of<Real>(all.c);
  for (std::int64_t index = part.first; index < part.first + part.rows; ++index) {
    const Real sum = a[index] + b[index];
    if (c[index] != sum) return fmt::format("c[{}] is {} and should be {}.", index, c[index], sum);
  }
  return std::nullopt;
}

class VectorAdd final : public BuiltInWorkload {
 public:
  [[nodiscard]] WorkloadFacts facts() const override { return {"vector-add", "vector add", 1 << 20, true}; }
  [[nodiscard]] RowCost row_cost(const Plan& /*plan*/) const override { return {1, 3}; }

  [[nodiscard]] Layout layout(const Plan& /*plan*/, const Part& part) const override {
    const Range range{part.first, part.rows};
    return {range, range, range};
  }

  [[nodiscard]] Check make_check(const Plan& plan, const Operands& all,
                                 std::uint64_t /*seed*/) const override {
    return std::bind_front(plan.precision == Precision::f64 ? fault_of_sums<double> : fault_of_sums<float>,
                           all);
  }

  [[nodiscard]] std::function<void()> prepare(OpenclDevice& device, const Plan& plan, const Part& part,
                                              const JobData& /*data*/) const override {
    const std::int64_t rows = part.rows;
    const LineKernel line = build_line_kernel(device, kernels::vector_add, "vector_add", plan.precision);
    const std::int64_t span = line.group == 1 ? 1024 : line.group;  // As in the kernel.
    return [&device, line, rows, grid = line.grid(ceil_div(rows, span * line.lanes))] {
      device.launch(*line.kernel, grid, {rows, Array::a, Array::b, Array::c});
    };
  }

  [[nodiscard]] HostRoutine prepare_on_host(HostDevice& host, const Plan& plan, std::int64_t /*rows*/,
                                            const Operands& operands) const override {
    const auto add = plan.precision == Precision::f64 ? add_on_host<double> : add_on_host<float>;
    return {"host_vector_add", [add, &host, &operands] { add(host, operands); }};
  }
};

}  // namespace

const BuiltInWorkload& vector_add() {
  static const VectorAdd workload;
  return workload;
}

}  // namespace cltare::workloads
