#include "core/workload/workload.h"

#include "core/model/error.h"
#include "core/model/text.h"
#include "core/workload/kernel_building.h"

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

std::vector<Chunk> Workload::row_chunks(const Plan& plan, std::int64_t rows, std::int64_t count) const {
  constexpr std::int64_t tallest_tile = 128;
  const std::int64_t whole_tiles = rows / count >= 2 * tallest_tile ? tallest_tile : 1;
  const std::int64_t unit = plan.batch > 1 ? plan.shape.m : whole_tiles;
  const std::int64_t height = pieces(rows, unit * count) * unit;
  Plan job = plan;
  if (plan.batch == 1) job.shape.m = pieces(plan.shape.m, count);
  std::vector<Chunk> chunks;
  for (std::int64_t first = 0; first < rows; first += height) {
    const Part part{first, std::min(height, rows - first)};
    const auto [a, b, c] = layout(plan, part);
    chunks.push_back({job, part.rows, {a.first, a.count}, {b.first, b.count}, {c.first, c.count}});
  }
  return chunks;
}

Plan launched_job(const Plan& plan) {
  return plan.transfer == Transfer::pipelined ? workload_of(plan).chunks(plan, plan.rows()).front().job
                                              : plan;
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
