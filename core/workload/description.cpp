#include "core/workload/description.h"

#include "core/model/secrets.h"
#include "core/model/text.h"

namespace cltare {
WorkloadFacts facts_of(const Plan& plan) {
  const Workload* workload = find_workload(plan.workload);
  WorkloadFacts facts = workload != nullptr ? workload->facts() : WorkloadFacts{"unknown", "job"};
  if (plan.capture && plan.capture->grid.global[1] > 1) facts.row_noun = "group row";
  return facts;
}

RowCost row_cost_of(const Plan& plan) {
  const Workload* workload = find_workload(plan.workload);
  return workload != nullptr ? workload->row_cost(plan) : RowCost{};
}

std::string format_size(const Plan& plan) {
  if (plan.capture) return format_sides(plan.capture->grid.global);
  return facts_of(plan).is_vector ? std::to_string(plan.shape.m) : format_shape(plan.shape);
}

std::string format_rows(const Plan& plan, std::int64_t rows) {
  return format_count(rows, facts_of(plan).row_noun);
}

std::string describe_work(const Plan& plan) {
  const WorkloadFacts facts = facts_of(plan);
  if (plan.capture) return printable(plan.capture->kernel) + " on " + format_size(plan) + " work-items";
  if (plan.batch > 1) return "batch of " + std::to_string(plan.batch) + " multiplies of " + format_size(plan);
  if (facts.is_vector) return std::string(facts.noun) + " of " + format_count(plan.shape.m, "element");
  return format_size(plan) + " " + std::string(facts.noun);
}

std::string describe_job(const Plan& plan) {
  return describe_work(plan) + ", " + describe_settings(plan);
}

std::string describe_settings(const Plan& plan) {
  std::vector<std::string> parts;
  if (!plan.capture) parts.emplace_back(word(plan.precision));
  if (plan.change != LaunchChange{}) parts.push_back(describe_change(plan.change));
  if (plan.shares.empty() || plan.is_split_auto || uses_opencl(plan)) {
    if (plan.kernel == Kernel::file || (!facts_of(plan).is_vector && !plan.capture)) {
      parts.push_back(plan.kernel == Kernel::file ? "kernel " + kernel_label(plan)
                                                  : kernel_label(plan) + " kernel");
    }
    parts.push_back(plan.transfer == Transfer::resident ? "resident data"
                                                        : std::string(word(plan.transfer)) + " transfers");
  }
  if (plan.cores > 0) parts.push_back(format_count(plan.cores, "CPU core"));
  return join(parts, ", ");
}

std::string describe_change(const LaunchChange& change) {
  std::vector<std::string> parts;
  if (change.swaps_dimensions) parts.emplace_back("dimensions swapped");
  if (change.local) {
    parts.push_back(change.local->local[0] == 0 ? "the driver's local size"
                                                : "groups of " + format_sides(change.local->local));
  }
  if (change.optimises) parts.emplace_back("the optimiser on");
  if (!change.added_options.empty()) parts.push_back(printable(change.added_options));
  return parts.empty() ? "as in your program" : join(parts, ", ");
}

std::string format_command_line(const Program& program) {
  std::vector<std::string> words;
  // Files from release 0.2.0 and before hold their secrets as they were typed.
  for (const std::string& argument : with_secrets_masked(program.arguments)) {
    const bool is_plain =
        !argument.empty() && argument.find_first_of(" \t\n'\"\\$`;&|<>()*?[]{}#~!") == std::string::npos;
    words.push_back(printable(is_plain ? argument : "'" + replaced(argument, "'", "'\\''") + "'"));
  }
  return join(words, " ");
}

}  // namespace cltare
