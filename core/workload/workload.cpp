#include "core/workload/workload.h"

#include "core/model/error.h"
#include "core/model/text.h"
#include "core/workload/built_in.h"

namespace cltare {

std::vector<Part> parts_of(const Plan& plan) {
  std::vector<Part> parts;
  std::int64_t first = 0;
  for (const Share& share : plan.shares) {
    parts.push_back({first, share.rows, std::ssize(parts)});
    first += share.rows;
  }
  return parts;
}

Plan launched_job(const Plan& plan) {
  return plan.transfer == Transfer::pipelined
             ? built_in_workload_of(plan).chunks(plan, plan.rows()).front().job
             : plan;
}

const Workload* find_workload(std::string_view name) {
  for (const Workload* workload : built_in_workloads()) {
    if (workload->facts().name == name) return workload;
  }
  return name == capture_workload().facts().name ? &capture_workload() : nullptr;
}

const Workload& workload_of(const Plan& plan) {
  if (const Workload* workload = find_workload(plan.workload)) return *workload;
  throw Failure(ErrorCode::bad_argument, "There is no workload " + in_quotes(plan.workload) + ".");
}

}  // namespace cltare
