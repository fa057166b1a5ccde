#include "core/job/workload.h"

#include "core/model/error.h"
#include "core/model/text.h"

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

std::vector<std::string> workload_names() {
  std::vector<std::string> names;
  for (const Workload* workload : all_workloads()) names.emplace_back(workload->facts().name);
  return names;
}

const Workload* find_workload(std::string_view name) {
  for (const Workload* workload : all_workloads()) {
    if (workload->facts().name == name) return workload;
  }
  return nullptr;
}

const Workload& workload_of(const Plan& plan) {
  if (const Workload* workload = find_workload(plan.workload)) return *workload;
  throw Failure(ErrorCode::bad_argument, "There is no workload " + in_quotes(plan.workload) + ".");
}

}  // namespace cltare
