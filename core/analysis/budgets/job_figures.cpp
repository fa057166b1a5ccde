#include "core/analysis/budgets/job_figures.h"

#include "core/workload/description.h"
#include "core/workload/gemm/designs.h"

namespace cltare {
namespace {

/// In 10⁹ a second.
std::optional<double> rate(double amount_per_row, double rows, Nanos time) {
  if (time <= 0 || amount_per_row * rows <= 0) return std::nullopt;
  return amount_per_row * rows / static_cast<double>(time);
}

std::optional<double> compute_rate(const Plan& plan, const Steady& steady, DeviceIndex device,
                                   double amount_per_row) {
  return rate(amount_per_row, static_cast<double>(plan.shares[device].rows),
              steady.budgets.devices[device][Category::compute]);
}

}  // namespace

std::optional<double> job_gflops(const Plan& plan, const Steady& steady) {
  return rate(row_cost_of(plan).flops, static_cast<double>(plan.shape.m) * static_cast<double>(plan.batch),
              steady.spread.median);
}

std::optional<double> compute_gflops(const Plan& plan, const Steady& steady, DeviceIndex device) {
  return compute_rate(plan, steady, device, row_cost_of(plan).flops);
}

std::optional<double> compute_gbps(const Plan& plan, const Steady& steady, DeviceIndex device) {
  return compute_rate(plan, steady, device,
                      row_cost_of(plan).elements * static_cast<double>(element_bytes(plan.precision)));
}

bool used_tensor_cores(const Recording& recording, DeviceIndex device) {
  const Plan* job = recording.job();
  if (job == nullptr || (job->kernel != Kernel::tuned && !job->beside_tuned)) return false;
  return std::ranges::any_of(recording.commands, [&](const Command& command) {
    return recording.device_of(command.queue) == device && recording.name(command.name) == tensor_kernel;
  });
}

std::optional<Nanos> best_trial_time(const SplitChoice& choice, bool of_splits) {
  std::vector<std::pair<bool, Nanos>> ranks;
  for (const SplitTrial& trial : choice.trials) {
    if ((trial.split.devices_used() > 1) == of_splits)
      ranks.emplace_back(trial.walls.size() < 2, spread_of(trial.walls).median);
  }
  return ranks.empty() ? std::nullopt : std::optional(std::ranges::min(ranks).second);
}

}  // namespace cltare
