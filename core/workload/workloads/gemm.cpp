// C = A·B, or a batch of such multiplies. Its kernels' designs and its verifier are in ../gemm.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "core/model/text.h"
#include "core/workload/built_in.h"
#include "core/workload/gemm/defaults.h"
#include "core/workload/gemm/launcher.h"
#include "core/workload/gemm/verifier.h"
#include "core/workload/kernel_building.h"

namespace cltare::workloads {
namespace {

void multiply_batch(HostDevice& host, const Plan& plan, const GemmBatch& batch, const Operands& operands) {
  const auto one = [&](auto bytes, std::int64_t index) {
    const std::size_t size = bytes.size() / batch.count;
    return bytes.subspan(index * size, size);
  };
  const HostDevice::Task multiply = [&](std::int64_t first, std::int64_t end, std::size_t /*thread*/) {
    for (; first < end; ++first) {
      host.multiply(batch.shape, plan.precision,
                    {one(operands.a, first), one(operands.b, first), one(operands.c, first)});
    }
  };
  if (batch.count < static_cast<std::int64_t>(host.threads())) {
    multiply(0, batch.count, 0);
    return;
  }
  // A call costs about as much as this many operations, however small its matrices.
  constexpr double flops_per_call = 5e3;
  constexpr double flops_worth_waking_a_thread = 2e6;
  host.in_parallel(batch.count,
                   std::llround(flops_worth_waking_a_thread / (batch.shape.flops() + flops_per_call)),
                   multiply);
}

std::string describe(const WrongElement& wrong, const Shape& shape, std::int64_t batch, std::int64_t rows) {
  return fmt::format(
      "C[{}][{}]{} is {} and should be {:.9g}. {} of {} {} wrong.", wrong.row % shape.m, wrong.column,
      batch > 1 ? fmt::format(" of multiply {}", wrong.row / shape.m) : "",
      std::isnan(wrong.found) ? "NaN, as if never written," : fmt::format("{:.9g}", wrong.found),
      wrong.expected, wrong.wrong_rows, format_count(rows, "row"), wrong.wrong_rows == 1 ? "is" : "are");
}

/// Cuts runs of rows into columns too, since otherwise nothing could begin before all of B had arrived. The
/// blocks form a growing square, in which each new part of A or B brings more work than the one before.
std::vector<Chunk> in_blocks(const std::vector<Chunk>& runs, std::int64_t count) {
  if (count == 1) return runs;
  constexpr std::int64_t widest_tile = 256;
  const std::int64_t n = runs.front().job.shape.n;
  const std::int64_t width = ceil_div(n, count * widest_tile) * widest_tile;
  std::vector<Chunk> blocks;
  const auto add = [&](std::int64_t down, std::int64_t across) {
    const std::int64_t first = across * width;
    if (down >= std::ssize(runs) || first >= n) return;
    Chunk& block = blocks.emplace_back(runs[down]);
    Shape& shape = block.job.shape;
    shape.n = std::min(width, n - first);
    block.b = {first, shape.n, shape.k, n};
    block.c = {block.c.first + first, shape.n, block.rows, n};
  };
  for (std::int64_t ring = 0; ring < std::max(count, std::ssize(runs)); ++ring) {
    for (std::int64_t across = 0; across < ring; ++across) add(ring, across);
    for (std::int64_t down = 0; down <= ring; ++down) add(down, ring);
  }
  return blocks;
}

class Gemm final : public BuiltInWorkload {
 public:
  [[nodiscard]] WorkloadFacts facts() const override { return {"gemm", "multiply", 1024}; }
  [[nodiscard]] RowCost row_cost(const Plan& plan) const override {
    return {Shape{1, plan.shape.n, plan.shape.k}.flops()};
  }

  [[nodiscard]] Layout layout(const Plan& plan, const Part& part) const override {
    const auto [m, n, k] = plan.shape;
    const Range b = plan.batch > 1 ? Range{part.first / m * k * n, part.rows / m * k * n} : Range{0, k * n};
    return {{part.first * k, part.rows * k}, b, {part.first * n, part.rows * n}};
  }

  [[nodiscard]] double scratch_bytes(const Plan& plan, const Share& share) const override {
    const bool uses_tuned = plan.kernel == Kernel::tuned || plan.beside_tuned;
    if (!uses_tuned || is_small_batch(plan)) return 0;
    const GemmBatch batch = gemm_batch_of(plan, share.rows);
    const GemmDesign design = gemm_designs(Kernel::tuned, plan, share.rows, share.device).front();
    const std::int64_t sums =
        schedule_for(design.tiling, plan, batch, share.device).partial_sums(design.tiling);
    return packed_bytes(design, batch, plan.precision) +
           static_cast<double>(sums * element_bytes(plan.precision));
  }

  [[nodiscard]] std::vector<Chunk> chunks(const Plan& plan, std::int64_t rows) const override {
    if (plan.batch > 1) return BuiltInWorkload::chunks(plan, rows);
    // A smaller block would not fill a large GPU.
    return in_blocks(row_chunks(plan, rows, std::clamp<std::int64_t>(plan.shape.m / 512, 2, 4)),
                     std::clamp<std::int64_t>(plan.shape.n / 2048, 1, 4));
  }

  [[nodiscard]] Check make_check(const Plan& plan, const Operands& all, std::uint64_t seed) const override {
    const auto verifier =
        std::make_shared<Verifier>(GemmBatch{plan.shape, plan.batch}, plan.precision, all, seed);
    return
        [verifier, shape = plan.shape, batch = plan.batch](const Part& part) -> std::optional<std::string> {
          const auto wrong = verifier->check(part.first, part.rows);
          if (!wrong) return std::nullopt;
          return describe(*wrong, shape, batch, part.rows);
        };
  }

  [[nodiscard]] std::function<void()> prepare(OpenclDevice& device, const Plan& plan, const Part& part,
                                              const JobData& /*data*/) const override {
    return prepare_multiply(device, plan, gemm_batch_of(plan, part.rows));
  }

  [[nodiscard]] HostRoutine prepare_on_host(HostDevice& host, const Plan& plan, std::int64_t rows,
                                            const Operands& operands) const override {
    const char* name = plan.precision == Precision::f64 ? "cblas_dgemm" : "cblas_sgemm";
    const GemmBatch batch = gemm_batch_of(plan, rows);
    if (batch.count == 1) return {name, [&, batch] { host.multiply(batch.shape, plan.precision, operands); }};
    return {name, [&, batch] { multiply_batch(host, plan, batch, operands); }};
  }
};

}  // namespace

const BuiltInWorkload& gemm() {
  static const Gemm workload;
  return workload;
}

}  // namespace cltare::workloads
